// Starting one target, and saying what that showed.
import type { Start } from '../../../clients/start.ts';
import { shorten } from '../../../shared/terminal.ts';
import { counted } from '../../common/output.ts';
import { askHook, askServer, type Exchange } from './exchanges.ts';
import { modeOnRecord } from './on-record.ts';
import type { Target } from './targets.ts';
import { Failure, withRun } from './trial-run.ts';

export interface Outcome {
  /** `observing`: the call was recorded and let through. `unguarded`: it was let through, or the client skips the hook. */
  readonly status: 'guarded' | 'observing' | 'unguarded' | 'broken' | 'skipped';
  readonly reason: string;
  readonly guide?: string | undefined;
  readonly tools?: number | undefined;
}

/** Time for `npx` to fetch a package. */
const LIMIT_MS = 30_000;
const REFUSED = /^Portcullis ((refused|did not run) PortcullisProbe\w+\.|could not decide the call,) .*/m;
const CANNOT_WORK = /(audit|state|floor)-unavailable|internal-error|could not decide the call/;
const CHECK_HOME = 'Run "portcullis doctor" with the home that it uses.';
const REPAIR = 'Run "portcullis protect" to repair it.';

export async function outcomeOf(target: Target, limitMs = LIMIT_MS): Promise<Outcome> {
  const { start, hook, client, throughCmd, redactor } = target;
  if (typeof start === 'string') return { status: 'skipped', reason: start, guide: hook?.risks[0]?.guide };
  const outcome = await withRun(start, { limitMs, throughCmd }, (run) =>
    hook ? askHook(run, client.id, start.folder) : askServer(run),
  ).then(
    (exchange) => judged(exchange, target, start),
    (error: unknown) => {
      if (error instanceof Failure) return broken(error, target, start);
      throw error;
    },
  );
  return { ...outcome, reason: redactor.text(outcome.reason).text };
}

function judged({ tool, answer, tools }: Exchange, { hook, home }: Target, start: Start): Outcome {
  const works = tools === undefined ? 'it starts' : `it starts and lists ${counted(tools, 'tool')}`;
  const [refusal] = REFUSED.exec(answer) ?? [];
  const mode = modeOnRecord(tool, home, start);
  if (refusal && CANNOT_WORK.test(refusal))
    return { status: 'broken', reason: `${works}, but refuses every call: "${refusal}"`, guide: CHECK_HOME, tools };
  // A hook's line in `observe` hides its own failure, and a hook that answers well may still not be called.
  const [risk] = hook?.risks ?? [];
  if (risk) {
    const reason = hook?.status === 'altered' ? `${works}, but is not as "protect" writes it` : risk.reason;
    return { status: hook?.status === 'broken' ? 'broken' : 'unguarded', reason, guide: risk.guide };
  }
  if (!mode)
    return {
      status: 'unguarded',
      reason: `${works}, but the call is not in the log${refusal ? ', whatever refused it' : ', and was let through'}`,
      guide: `Check that its command is Portcullis's own. ${CHECK_HOME}`,
      tools,
    };
  if (refusal) {
    const guide = tools === 0 ? 'If it should have tools, see whether they wait in "portcullis pins diff".' : undefined;
    return { status: 'guarded', reason: `${works}, and the call was refused`, guide, tools };
  }
  if (mode === 'observe')
    return {
      status: 'observing',
      reason: `${works}; in observe mode the call was recorded and let through`,
      guide: 'Nothing is stopped until you run "portcullis protect --mode protect", or change the mode in the policy.',
      tools,
    };
  const guide = 'Switch the rule self-protection back on.';
  return { status: 'unguarded', reason: `${works}, but the policy let the call through`, guide, tools };
}

function broken({ kind, message, said }: Failure, { hook, redactor }: Target, { words }: Start): Outcome {
  const guides = {
    absent:
      words[0] === 'portcullis' ? 'Install Portcullis globally.' : `Correct the entry. If Node.js has moved: ${REPAIR}`,
    late: 'A first start may have a package to fetch, so try again.',
    ended: 'Put that right in the entry. To see whether the server starts by itself, run its command from after "--".',
    answer: 'Put that right in the entry or at the server.',
  };
  return { status: 'broken', reason: causeOf(message, said, redactor), guide: hook ? REPAIR : guides[kind] };
}

/** What went wrong, with the most telling line of what the process said. */
export function causeOf(message: string, said: string, redactor: Target['redactor']): string {
  const lines = redactor
    .text(said)
    .text.split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
  const telling = lines.findLast((line) => /^(portcullis|\w*Error\b.*?):/.test(line) && !/ exited /.test(line));
  const quoted = telling ?? lines.at(-1);
  const cause = shorten(redactor.text(message).text, 300).replace(/\.$/, '');
  return quoted ? `${cause}. It says "${shorten(quoted, 300)}"` : cause;
}
