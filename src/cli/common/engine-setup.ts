import { Engine, type EngineOptions } from '../../engine/engine.ts';
import type { Policy } from '../../policy/policy.ts';
import { DEFAULT_IDS } from '../../policy/subject.ts';
import type { PolicyFlags } from './options.ts';
import { choiceOf } from './policy-setup.ts';
import type { Settings } from './settings.ts';

interface Server {
  readonly name: string;
  readonly folders: readonly string[];
  readonly pins?: EngineOptions['pins'];
  readonly isRemote?: boolean;
}

export function engineFor(policy: Policy, flags: PolicyFlags, settings: Settings, server: Server): Engine {
  return new Engine(policy, engineOptions(flags, settings, server));
}

export function engineOptions(flags: PolicyFlags, settings: Settings, server: Server): EngineOptions {
  return {
    server: server.name,
    agent: flags.agentId ?? DEFAULT_IDS.agent,
    session: flags.sessionId ?? DEFAULT_IDS.session,
    workingDirectory: process.cwd(),
    serverFolders: server.folders,
    pins: server.pins,
    isRemote: server.isRemote,
    choice: choiceOf(flags, settings),
    state: settings.state,
    home: settings.home,
    auditPath: settings.auditPath,
  };
}
