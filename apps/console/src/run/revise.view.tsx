import { Text, TextInput } from "@mantine/core";
import { type ReactNode, useMemo } from "react";
import { RUN, type Schema } from "../api/client.js";
import { type Gate, useGate } from "../gate/gate.queries.js";
import { fileOf, type Proposal, sendRevision } from "../plan/plan-file.js";
import { PlanField } from "../plan/plan.field.js";
import { DialogButton } from "../write/button.view.js";
import { ActionForm } from "../write/form.view.js";
import { paramsOf } from "./run.queries.js";

interface Props {
  status: Schema["RunStatus"];
  proposal: Proposal;
}

export function ReviseButton({
  primary,
  ...props
}: Props & { primary?: boolean }): ReactNode {
  return (
    <DialogButton label="Revise" title="Revise the plan" primary={primary}>
      {(close) => <Revision {...props} onDone={close} />}
    </DialogButton>
  );
}

/** A rejected plan is no longer the run's, so it is read from its gate. */
export function ReviseRejected({
  status,
  gate,
}: {
  status: Schema["RunStatus"];
  gate: Gate;
}): ReactNode {
  const { outcome, plan } = useGate(status, gate.requestId).data?.content ?? {};
  if (!outcome || !plan) return null;
  return <ReviseButton primary status={status} proposal={{ outcome, plan }} />;
}

/** The server judges the keys and values. */
function limitsOf(text: string): object {
  const entries = (text.match(/[^\s,]+/g) ?? []).map((word) => {
    const [key = "", value = ""] = word.split("=");
    return [key, value || word] as const;
  });
  return Object.fromEntries(entries);
}

function Revision({
  status,
  proposal: { outcome, plan },
  onDone,
}: Props & { onDone: () => void }): ReactNode {
  const file = useMemo(() => fileOf({ outcome, plan }), [outcome, plan]);
  return (
    <ActionForm
      submit="Propose"
      done="The revision is proposed"
      onDone={onDone}
      draft={`revision ${status.runId}`}
      saved={{ plan: file, check: "", setup: "", limits: "" }}
      act={(write, values) =>
        sendRevision(
          values.plan,
          ({ criteria, rewritesTests, items, ...revised }) =>
            write.POST(`${RUN}/actions/revise_work_plan`, {
              params: paramsOf(status),
              body: {
                expectedStateVersion: status.stateVersion,
                items,
                outcome: { ...outcome, ...revised, criteria, rewritesTests },
                settings: {
                  check: values.check.trim() || undefined,
                  setup: values.setup.trim() || undefined,
                  limits: limitsOf(values.limits),
                },
              },
            }),
        )
      }
    >
      {(fields) => (
        <>
          <Text c="dimmed">
            Finished items that you leave unchanged keep their results. The run
            keeps its workflow, and each setting that you leave empty.
          </Text>
          <PlanField fields={fields} />
          <TextInput {...fields.text("check")} label="New check" />
          <TextInput {...fields.text("setup")} label="New setup" />
          <TextInput
            {...fields.text("limits")}
            label="New limits"
            placeholder="itemTimeout=2h attempts=3"
          />
        </>
      )}
    </ActionForm>
  );
}
