import { toolResultOf } from '../../sandbox/result.ts';
import { runInSandbox } from '../../sandbox/sandbox.ts';
import type { Parts } from '../parts.ts';
import { release } from '../release.ts';
import type { HeldCall, Passing } from './hold.ts';
import { jobOf } from './sandbox-job.ts';

const RULE_IDS = ['sandbox'];
const NETWORKS = ['none', 'bridge', 'host'] as const;
const ON_HOST = 'It ran unsandboxed on the host, because ALLOW_UNSANDBOXED_FALLBACK is set';
const NO_COMMAND = 'The policy sends it to the sandbox, but it holds no shell command to run there';
const NO_WAY =
  "The policy sends it to the sandbox, which a hook cannot do: the client would run it by itself. Only a wrapped server's calls can be sandboxed";

/** Before anyone is asked about a call that could not run anyway. */
export function refuseUnlessRunnable({ hold, call, door, assessment }: HeldCall): void {
  const hasCommand = call.method === 'tools/call' && assessment.subject.facts.commands.some(({ runnable }) => runnable);
  if (hasCommand && door.answerWith) return;
  hold.refuse({ kind: 'uncleared', ruleIds: RULE_IDS, reasons: [door.answerWith ? NO_COMMAND : NO_WAY] });
}

/** Answers the call in the server's place. */
export async function runSandboxed(parts: Parts, held: HeldCall, passing: Passing): Promise<void> {
  const { hold, door, assessment } = held;
  const { engine } = parts;
  const isFloors = assessment.verdict.demands.some((demand) => demand.action === 'sandbox' && demand.isFloors);
  const { sandbox } = (isFloors && engine.policy.floor) || engine.policy;
  const asked = assessment.verdict.demands.flatMap((demand) =>
    demand.action === 'sandbox' ? (demand.network ?? sandbox.network) : [],
  );
  const settings = { ...sandbox, network: NETWORKS.find((network) => asked.includes(network)) ?? 'none' };

  // Only now is it known where it runs, and the log has to say so even if the command never ends.
  const beforeStart = (sandbox: string): void => {
    hold.note({ sandbox });
    const onHost = { ruleIds: [...passing.ruleIds, ...RULE_IDS], reasons: [...passing.reasons, ON_HOST] };
    const entry = sandbox === 'host' ? hold.entry('flagged', onHost) : hold.entry(passing.decision, passing);
    const answer = parts.recorder.settleOne(
      release(parts, { call: hold.call, door, assessment }, entry, { kind: 'released', approved: [] }),
    );
    if (answer.kind === 'refused') hold.refuse(answer.refusal);
    else hold.isRunning = true;
  };
  // The root is what the container may write, so a flag must not widen it for the floor.
  const reading = (isFloors && assessment.subject.floorView?.reading) || assessment.subject;
  const outcome = await runInSandbox({ ...jobOf(engine, held, reading), beforeStart }, settings, hold.signal);
  if (outcome.kind === 'unavailable') {
    hold.isRunning = false;
    hold.refuse({
      kind: 'uncleared',
      ruleIds: RULE_IDS,
      reasons: [outcome.cause],
      note: outcome.advice,
    });
  }
  if (outcome.kind !== 'ran' || !hold.end()) return;

  const { text, isError } = toolResultOf(outcome);
  door.answerWith?.(text, isError, hold.clearance);
}
