import { type Isolation, ISOLATIONS, ON_RETRY, type OnRetry } from "#shapes";
import * as is from "../shape/is.js";
import { FieldsOf, Optional, Required } from "../shape/shape.js";
import { AccessInput } from "./access.input.js";

const rate = is.dollars({ min: 0 });

class PriceInput {
  @Required(rate, "US dollars a million tokens read.")
  input!: number;

  @Required(rate, "US dollars a million tokens written.")
  output!: number;

  @Optional(rate, "For those read from a cache. Default: as input.")
  cacheRead?: number;

  @Optional(rate, "For those written to a cache. Default: as input.")
  cacheWrite?: number;
}

export class AgentBaseInput {
  @Optional(is.text(), "Its name, where the agents are given as a list.")
  name!: string;

  @Optional(is.list(is.text()), "What it offers to a workflow's steps.")
  capabilities?: string[];

  @Optional(
    is.list(is.text(), { max: 16 }),
    "The agents that take over, in this order, at a limit or an outage.",
  )
  fallback?: string[];
}

/** An agent that can have a workspace. */
@FieldsOf(AgentBaseInput)
export class WorkspaceAgentInput extends AccessInput {
  declare name: string;
  declare capabilities?: string[];
  declare fallback?: string[];

  @Optional(is.oneOf(ISOLATIONS), "Default: the isolation of the settings.")
  isolation?: Isolation;

  @Optional(
    is.oneOf(ON_RETRY),
    "Whether an attempt gets the last one's files. Default continue, and clean for a command.",
  )
  onRetry?: OnRetry;

  @Optional(
    is.shape(PriceInput),
    "Default: its CLI's own figure, or its model's list price.",
  )
  price?: PriceInput;
}
