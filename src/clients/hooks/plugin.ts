// opencode calls a plugin inside its own process, where other clients run a command. Ours only carries events to the hook.
import { at, jsonIn, listOf } from '../../shared/json.ts';
import { adviceOf, failsClosed, type HookLaunch, type HookPlace, variablesOf, wordsOf } from './line.ts';
import { TIMEOUT_SECONDS } from './table.ts';

const MARK = '// Written by "portcullis protect"';

export function isOurPlugin(text: string): boolean {
  return text.includes(MARK);
}

export function launchInPlugin(text: string): HookLaunch | undefined {
  const constant = (name: string): unknown => jsonIn(new RegExp(`^const ${name} = (.*);$`, 'm').exec(text)?.[1] ?? '');
  const [node, script, , , , home, , mode] = listOf(constant('COMMAND')).map(String);
  const userHome = at(constant('VARIABLES'), 'HOME') ?? at(constant('VARIABLES'), 'USERPROFILE');
  return node && script && home && typeof userHome === 'string'
    ? { userHome, launcher: [node, script], home, mode }
    : undefined;
}

export function pluginOf(launch: HookLaunch, { id, path, platform }: HookPlace): string {
  return `${MARK}, which replaces any edit. "portcullis unprotect" removes it.
import { spawn } from 'node:child_process';

const COMMAND = ${JSON.stringify(wordsOf(launch, id))};
const VARIABLES = ${JSON.stringify(variablesOf(launch, platform))};
const FAILS_CLOSED = ${failsClosed(launch, 'before')};
const ADVICE = ${JSON.stringify(adviceOf(path))};

function run(event, onWaiting) {
  return new Promise((resolve, reject) => {
    const input = JSON.stringify(event);
    const child = spawn(COMMAND[0], COMMAND.slice(1), { env: { ...process.env, ...VARIABLES }, windowsHide: true });
    const fail = (error) => {
      clearTimeout(timer);
      child.kill('SIGKILL');
      reject(error);
    };
    const timer = setTimeout(() => fail(new Error('The hook did not answer in time.')), ${TIMEOUT_SECONDS * 1000});
    let answer = '';
    let complaint = '';
    child.on('error', fail).on('close', (status) => {
      clearTimeout(timer);
      if (status === 0) resolve(answer);
      else reject(new Error(complaint.trim()));
    });
    child.stdout.setEncoding('utf8').on('data', (text) => (answer += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (complaint += text));
    // The answer comes only when the wait is over.
    child.stderr.on('data', (text) => text.includes('waits for you') && onWaiting?.(text.trim()));
    child.stdin.on('error', () => {}).end(input);
  });
}

async function ask(event, onWaiting) {
  const text = await run(event, onWaiting);
  const answer = text.trim() === '' ? {} : JSON.parse(text);
  if (answer?.constructor !== Object) throw new Error('The answer is not an object.');
  return answer;
}

export const Portcullis = async ({ client, directory }) => {
  // opencode does not wait for "event", and a subagent's calls must not overtake the news of its parent.
  let announced = Promise.resolve();
  const toast = async (message) => client.tui.showToast({ body: { title: 'Portcullis', message, variant: 'warning' } });
  const relay = (hook) => async (input, output) => {
    await announced;
    const answer = await ask({ hook, input, output, directory }, (line) => toast(line).catch(() => {})).catch((error) => {
      if (FAILS_CLOSED && hook.startsWith('tool.')) throw new Error(\`\${error.message}\\n\${ADVICE}\`.trim());
      return {};
    });
    if (answer.systemMessage) toast(answer.systemMessage).catch(() => {});
    if (answer.decision === 'deny') throw new Error(answer.reason);
    if (answer.output) Object.assign(output, answer.output);
  };
  return {
    'tool.execute.before': relay('tool.execute.before'),
    'tool.execute.after': relay('tool.execute.after'),
    'chat.message': relay('chat.message'),
    event: async (input) => {
      if (input.event?.type !== 'session.created' || !input.event.properties?.info?.parentID) return;
      announced = announced.then(() => ask({ hook: 'event', input, directory })).catch(() => {});
      await announced;
    },
  };
};
`;
}
