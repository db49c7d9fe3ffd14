// Policies were written for MCP servers. This tries one on a client's own tools before a hook puts it in front of them.
import { join } from 'node:path';
import type { HookLaunch } from '../../clients/hooks/line.ts';
import { ordinaryCalls } from '../../clients/hooks/ordinary-calls.ts';
import { Engine } from '../../engine/engine.ts';
import { type Demand, decide } from '../../engine/verdict.ts';
import { Redactor } from '../../secrets/redactor.ts';
import { UserError } from '../../shared/errors.ts';
import { made } from '../../shared/maps.ts';
import { type Action, BUILTIN, MODES } from '../../shared/types.ts';
import { engineOptions } from '../common/engine-setup.ts';
import { policyFor } from '../common/policy-setup.ts';
import { homeSettings } from '../common/settings.ts';

export interface Trial {
  /** One line for each thing that the policy would do to ordinary calls, other than pass them. */
  readonly findings: readonly string[];
  readonly stops: boolean;
}

interface Effect {
  readonly words: string;
  readonly stops: boolean;
}

const JUDGED = { words: 'send to the judge', stops: false };
const ASKED = { words: 'ask you about', stops: true };
const EFFECTS: Readonly<Partial<Record<Action, Effect>>> = {
  judge: JUDGED,
  approve_high: JUDGED,
  approve_medium: JUDGED,
  approve: ASKED,
  webhook: { words: 'send to the webhook', stops: false },
  sandbox: { words: 'refuse, since a hook cannot run them in a sandbox,', stops: true },
  deny: { words: 'refuse', stops: true },
};

/** Gives a function that reads each home's policy once. */
export function trials(): (clientId: string, launch: HookLaunch) => Promise<Trial> {
  const engines = new Map<string, Promise<{ engine: Engine; project: string }>>();
  return async (clientId, launch) => {
    try {
      const { engine, project } = await made(engines, `${launch.mode} ${launch.home}`, () => engineAt(launch));
      return tryCalls(engine, clientId, project);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const cause = new Redactor().text(error.message).text;
      return { findings: [`The policy does not load, so every call would be refused. ${cause}`], stops: true };
    }
  };
}

/** Not in the working directory: a hook is for every project, and a stranger's policy must not keep it out. */
async function engineAt({ home, userHome, mode }: HookLaunch): Promise<{ engine: Engine; project: string }> {
  const settings = homeSettings(home);
  const anywhere = join(userHome, 'projects', 'any-project');
  const chosen = MODES.find((known) => known === mode);
  const how = { readOnly: true, workingDirectory: anywhere };
  const policy = (await policyFor(chosen ? { mode: chosen } : {}, settings, how)).initial;
  const project = policy.root ?? anywhere;
  const options = engineOptions({}, settings, { name: BUILTIN, folders: [] });
  return { engine: new Engine(policy, { ...options, workingDirectory: project }), project };
}

function tryCalls(engine: Engine, clientId: string, project: string): Trial {
  const calls = new Map<Effect, { shown: string[]; rules: Set<string> }>();
  for (const call of engine.observes ? [] : ordinaryCalls(clientId, project)) {
    const { subject, findings } = engine.examine({ method: 'tools/call', name: call.name, arguments: call.arguments });
    // As the first call of a conversation, which also keeps state.db shut.
    const fresh = { ...subject, countCalls: () => 1, isSpent: () => false };
    const [demand] = decide(fresh, findings, engine.policy).demands;
    const effect = demand && effectOf(demand, engine);
    if (!effect) continue;
    const { shown, rules } = calls.get(effect) ?? { shown: [], rules: new Set<string>() };
    calls.set(effect, { shown: [...shown, `${call.name} (${call.about})`], rules: rules.add(demand.ruleId) });
  }
  return {
    findings: [...calls].map(
      ([{ words }, { shown, rules }]) =>
        `The policy would ${words} ${shown.join(', ')}. Rule: ${[...rules].join(', ')}.`,
    ),
    stops: [...calls.keys()].some(({ stops }) => stops),
  };
}

/** With no judge to score a call, one that needs a score goes to the person. */
function effectOf({ action }: Demand, { policy }: Engine): Effect | undefined {
  return EFFECTS[action] === JUDGED && !policy.judge ? ASKED : EFFECTS[action];
}
