import { readFacts } from '../../src/facts/facts.ts';
import { findSurroundings } from '../../src/facts/surroundings.ts';
import { describeTool } from '../../src/facts/tool.ts';
import { Redactor } from '../../src/secrets/redactor.ts';
import { openState } from '../../src/store/state.ts';
import { guessLabels } from '../../src/taint/labels.ts';
import { Taint } from '../../src/taint/taint.ts';
import { textResult } from '../support/wire.ts';
import { World } from '../support/world.ts';

export const ORIGIN = { server: 'web', tool: 'fetch', location: '', callId: 'first' };

export function stateOf(world) {
  const state = openState(world.ours);
  world.atEnd(() => state.close());
  return state;
}

/** One long-running `Taint` that serves several conversations. Each answer is compared with a new process's. */
export function desk(world = new World(), workingDirectory = world.project) {
  const state = stateOf(world);
  const taint = new Taint(state);
  const surroundings = findSurroundings({ workingDirectory, serverFolders: [], allowlist: [], clientRoots: [] });
  const subjectOf = (call, conversation) => {
    const [name, values] = typeof call === 'string' ? ['run_command', { command: call }] : call;
    const facts = readFacts(describeTool(name, undefined, values, {}), values, surroundings);
    const subject = { server: 'tools', arguments: values, facts, surroundings, now: Date.now(), conversation };
    return [subject, guessLabels('tools', name, facts)];
  };
  const talk = (conversation) => ({
    read: (text, isUntrusted = true, location = '') =>
      taint.noteResult({ ...ORIGIN, conversation, location }, textResult(text), isUntrusted, new Redactor()),
    type: (text) => taint.noteTyped(conversation, text),
    use: (call) => taint.noteUse(...subjectOf(call, conversation)),
    rules(call, watchesExposure = false) {
      const [running, started] = [taint, new Taint(state)].map((one) =>
        one.findingsFor(...subjectOf(call, conversation), watchesExposure).map(({ ruleId }) => ruleId),
      );
      if (String(running) !== String(started)) throw new Error(`a wrapper found ${running}, a new one ${started}`);
      return running;
    },
  });
  const [a, b, unknown] = ['a', 'b', undefined].map(talk);
  /** Which of the three it would stop. */
  const stopped = (...call) =>
    Object.entries({ a, b, unknown }).flatMap(([name, one]) => (one.rules(...call).length > 0 ? name : []));
  return { world, state, a, b, unknown, stopped };
}
