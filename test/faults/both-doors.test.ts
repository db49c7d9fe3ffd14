import { spawnSync } from 'node:child_process';
import { renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { AS_JOB, needs, needsJobs, Rig, times } from './rig.ts';

/** The defaults let it run, so any fall back to them shows. */
const DENIED = 'make release';
const policyOf = (version) => `# Version ${version}
default_action: allow
policies: [{ name: no-release, rules: [{ action: deny, when: { command_matches: ["${DENIED}"] } }] }]\n`;

test('12 hooks that start at once in a new home all pass', async (context) => {
  const rig = new Rig(context);
  expect(await times(12, () => rig.hook().answer)).toEqual(Array(12).fill('ok'));
  await rig.expectInvariants();
});

test.concurrent('a hook keeps to the last good policy, and refuses where none is left', async (context) => {
  const rig = new Rig(context);
  const env = { MCP_POLICY_PATH: rig.write('named.yaml', policyOf(1).replace(DENIED, 'make docs')) };
  const path = rig.policy(policyOf(1));
  await rig.hook('ls', { env }).answer;
  rmSync(path);
  writeFileSync(env.MCP_POLICY_PATH, '');
  const answers = await Promise.all(['ls', DENIED, 'make docs'].map((command) => rig.hook(command, { env }).answer));
  expect(answers).toEqual(['ok', expect.stringContaining('no-release'), expect.stringContaining('project-policy')]);
  const prompt = { session_id: 'talk', cwd: rig.project, hook_event_name: 'UserPromptSubmit', prompt: 'Go on.' };
  const { stdout } = await rig.run(['hook', 'claude-code'], { input: JSON.stringify(prompt) });
  expect(JSON.parse(stdout).systemMessage).toContain('is missing, so the last good policy');
  for (const ending of ['', '-wal', '-shm']) rmSync(rig.file(`state.db${ending}`), { force: true });
  for (const _ of ['at once', 'and later']) expect(await rig.hook().answer).toContain('portcullis init');
});

const SWAPS = {
  replace(path, round) {
    writeFileSync(`${path}.new`, policyOf(round));
    renameSync(`${path}.new`, path);
  },
  empty: (path, round) => SWAPS.replace(path, round) ?? writeFileSync(path, ''),
  break: (path, round) => SWAPS.replace(path, round) ?? writeFileSync(path, 'mode: ['),
  delete: (path) => rmSync(path, { force: true }),
  dangle: (path) => SWAPS.delete(path) ?? symlinkSync(`${path}.unmounted`, path),
};

/** The id of a process that has ended may be another's by now. */
const limitFiles = ({ child }, bytes) =>
  child.exitCode === null &&
  child.signalCode === null &&
  spawnSync('prlimit', [`--pid=${child.pid}`, `--fsize=${bytes}:`]);
/** Each starts a fault in a hook or a wrapper, and returns what ends it. */
const BLOWS = {
  kill: (victim) => void (victim.kill?.() ?? victim.child.kill('SIGKILL')),
  suspend: ({ child }) => child.kill('SIGTSTP') && (() => child.kill('SIGCONT')),
  freeze: ({ child }) => child.kill('SIGSTOP') && (() => child.kill('SIGCONT')),
  'fill the disk'(victim) {
    limitFiles(victim, 0);
    return () => limitFiles(victim, 'unlimited');
  },
};

const inAnyOrder = (values, seed) => fc.sample(fc.shuffledSubarray(values, { minLength: values.length }), { seed })[0];

test.for([1, 2])(
  'seeded faults among hooks and wrappers lose no record and run nothing denied: %i',
  async (seed, context) => {
    needs(context, 'prlimit');
    needsJobs(context);
    const rig = new Rig(context);
    const path = rig.policy(policyOf(0));
    const wrappers = [];
    const answers = [];
    const note = (door, command, answer) => answers.push({ door, command, ran: answer === 'ok' });
    let isOver = false;

    /** A client that starts its server again whenever it is gone. */
    async function useWrapper(index) {
      while (!isOver) {
        const wrapper = rig.wrap({ name: `server${index}`, under: AS_JOB });
        wrappers[index] = wrapper;
        for (let count = 0; !isOver; count++) {
          const command = count % 3 === 2 ? DENIED : 'ls';
          const answer = await wrapper.call({ command }, 'run_command');
          if (!answer) break;
          note('wrapper', command, answer.error ?? 'ok');
          await sleep(2);
        }
        await wrapper.kill();
      }
    }

    const clients = times(2, useWrapper);
    // The moments are shares of a hook's life, however fast the machine is.
    const start = performance.now();
    await rig.hook().answer;
    const life = performance.now() - start;
    const blows = inAnyOrder(
      Object.keys(BLOWS).flatMap((name) => Array(3).fill(name)),
      seed,
    );
    const swaps = inAnyOrder(Object.keys(SWAPS), seed);
    const delays = fc
      .sample(fc.noBias(fc.nat(100)), { seed, numRuns: blows.length })
      .map((share) => (share * life) / 100);
    for (const [round, blow] of blows.entries()) {
      const commands = inAnyOrder(['ls', DENIED], seed + round);
      const hooks = commands.map((command) => rig.hook(command, { under: AS_JOB }));
      await sleep(delays[round]);
      SWAPS[swaps[round % swaps.length]](path, round);
      const ends = [hooks[0], wrappers[round % 2]].map((victim) => BLOWS[blow](victim));
      await sleep(40);
      for (const end of ends) if (end) end();
      for (const [index, hook] of hooks.entries()) note('hook', commands[index], await hook.answer);
    }
    SWAPS.replace(path, 'last');
    isOver = true;
    await clients;

    // Answers can be lost with a wrapper, so the servers' own ledger is held against the log too.
    const ran = new Set(rig.noted('ticket'));
    const deniedInLog = (await rig.records()).filter((record) => record.arguments?.command === DENIED);
    expect(deniedInLog.filter((record) => ran.has(record.arguments.ticket))).toEqual([]);
    for (const door of ['hook', 'wrapper']) {
      const ranOf = (command) =>
        answers.filter((answer) => answer.door === door && answer.command === command).map(({ ran }) => ran);
      expect(new Set(ranOf(DENIED)), `denied calls at the ${door}`).toEqual(new Set([false]));
      expect(ranOf('ls'), `plain calls at the ${door}`).toContain(true);
    }
    expect([await rig.hook().answer, await rig.wrap().fetch()]).toEqual(['ok', 'ok']);
    await rig.expectInvariants();
  },
);
