import { Anchor, Group } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { PROJECT, type RunAddress, type Schema } from "../api/client.js";
import { offers } from "../run/run.queries.js";
import { links } from "../shell/links.js";
import { shortId } from "../ui/format.js";
import { type State, StateIcon } from "../ui/state.view.js";
import { Prose } from "../ui/text.view.js";
import { ActionButton, ConfirmButton } from "../write/button.view.js";

type Landing = Schema["RunLanding"];

const LOOKS: Record<Landing["state"], [State, string]> = {
  queued: ["pending", "Queued for"],
  checking: ["running", "Being checked on"],
  landed: ["completed", "Landed on"],
  ejected: ["failed", "Ejected from"],
};

export function landingWords({ state, target }: Landing): string {
  return `${LOOKS[state][1]} ${target}`;
}

export function LandingState({
  projectId,
  landing,
}: {
  projectId: string;
  landing: Landing;
}): ReactNode {
  const { state, error, repair, clashesWith = [] } = landing;
  const [icon] = LOOKS[state];
  const link = (label: string, runId: string): ReactNode => (
    <Anchor
      key={runId}
      component={Link}
      inherit
      href={links.run({ projectId, runId })}
    >
      {label} {shortId(runId)}
    </Anchor>
  );
  return (
    <div>
      <Group gap={6}>
        <StateIcon state={icon} size={14} />
        {landingWords(landing)}
        {repair && link("Repair", repair)}
        {clashesWith.slice(0, 5).map((runId) => link("Clashes with", runId))}
      </Group>
      {error && <Prose text={error.message} />}
    </div>
  );
}

export function LandingButtons({
  status,
}: {
  status: Schema["RunStatus"];
}): ReactNode {
  const { projectId, runId } = status;
  if (offers(status, "unqueue")) return <UnqueueButton {...status} />;
  if (!offers(status, "land")) return null;
  return (
    <ConfirmButton
      label="Land"
      title="Land this run?"
      done="The run is queued"
      act={(write) =>
        write.POST(`${PROJECT}/landings`, {
          params: { path: { projectId } },
          body: { runIds: [runId], onto: status.landing?.target },
        })
      }
    >
      This approves its merge. Heddle checks it on its target as that is now,
      and moves the target only if it passes.
    </ConfirmButton>
  );
}

export function UnqueueButton({ projectId, runId }: RunAddress): ReactNode {
  return (
    <ActionButton
      label="Take out of the queue"
      act={(write) =>
        write.DELETE(`${PROJECT}/landings/{runId}`, {
          params: { path: { projectId, runId } },
        })
      }
    />
  );
}
