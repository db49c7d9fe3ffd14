import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { onlyApproval } from '../approval/support.ts';
import { openPage, startDashboard } from '../dashboard/support.ts';
import { FILESYSTEM, openClient, wrapped } from '../support/clients.ts';
import { connect } from '../support/wire.ts';
import { CHECKOUT } from '../support/world.ts';
import { NEEDS_GIT, WORK, Workshop } from './support.ts';

const ASKS = { env: { APPROVAL_MODE: 'auto' } };
const listed = async (shop) => JSON.parse((await shop.run(['undo', '--list', '--json'])).stdout);

describe.skipIf(NEEDS_GIT)('undo, from end to end', () => {
  it('tells of a loss, shows the plan, asks, restores and records, and never shows a content', async () => {
    const shop = new Workshop();
    const before = shop.picture();
    const { notice } = await shop.shell('git reset -q --hard && git clean -qfdx');
    const [{ callId, changes }] = await listed(shop);
    expect(notice).toContain(`portcullis undo ${callId}`);
    expect(changes).toContainEqual({ name: 'settings.local', change: 'deleted' });
    const after = shop.picture();

    const plan = await shop.run(['undo', '--dry-run']);
    expect(plan.stdout).toMatch(/restore +src\/app.js/);
    expect(await shop.run(['undo'])).toMatchObject({ status: 1, stderr: expect.stringContaining('--yes') });
    expect(shop.picture()).toEqual(after);
    const done = await shop.run(['undo', '--yes'], { cwd: join(shop.project, 'src') });
    expect([done.status, shop.picture()]).toEqual([0, before]);
    expect((await shop.run(['undo', '--yes'])).stdout).toContain('nothing to undo');

    const records = await shop.records();
    expect(records.at(-1)).toMatchObject({ tool: 'undo', arguments: { callId } });
    expect((await shop.run(['log'])).stdout).toContain('discarded uncommitted work');
    expect(JSON.stringify([notice, plan, done, records])).not.toMatch(/afternoon|port = 4000/);
    expect((await shop.run(['log', 'verify'])).status).toBe(0);
    await shop.run(['undo', records.at(-1).callId, '--yes']);
    expect(shop.picture()).toEqual(after);
  });

  it("exits with 2 for a file that has changed since, and leaves another project's calls alone", async () => {
    const shop = new Workshop(`${WORK}\nmkdir ../second`);
    await shop.shell('rm src/draft.js && echo > src/app.js');
    shop.sh('echo later > src/app.js');
    expect((await shop.run(['undo', '--yes'], { cwd: join(shop.home, 'second') })).stdout).toContain('nothing to undo');
    expect(await shop.run(['undo', '--yes'])).toMatchObject({
      status: 2,
      stdout: expect.stringMatching(/src\/app.js +changed since/),
    });
    expect((await shop.run(['undo', '--yes', '--force'])).status).toBe(0);
    expect(shop.read('src/app.js')).toContain('afternoon');
  });

  it('loses nothing when it is killed midway, and can be run again', async () => {
    const shop = new Workshop('mkdir many && for n in $(seq 1500); do echo "text $n" > many/$n; done');
    const before = shop.picture([]);
    await shop.shell('rm -r many');
    const child = shop.start(['undo', '--yes']);
    child.stdout.resume();
    const restored = () =>
      existsSync(join(shop.project, 'many')) ? readdirSync(join(shop.project, 'many')).length : 0;
    await expect.poll(restored, { interval: 1 }).toBeGreaterThan(0);
    child.kill('SIGKILL');
    await child.exited;
    const [{ undoes }] = await listed(shop);
    expect((await shop.run(['undo', undoes, '--yes'])).status).toBe(0);
    expect(shop.picture([])).toEqual(before);
  });

  it('asks about what cannot be saved, in check as in a hook, and saves the rest before it hands the question over', async () => {
    const shop = new Workshop();
    shop.policy('undo: { max_call: 100KB }');
    const command = 'rm -r data notes';
    expect(await shop.check('run_command', { command })).toMatchObject({ decision: 'held', ruleIds: ['unsaved-loss'] });
    expect(existsSync(join(shop.ours, 'undo'))).toBe(false);
    expect(await shop.shell(command)).toMatchObject({
      verdict: 'deny',
      reason: expect.stringContaining('data/dev.sqlite (too large)'),
    });
    expect(shop.store.ids()).toEqual([]);
    expect(await shop.shell(command, ASKS)).toMatchObject({
      verdict: 'ask',
      reason: expect.stringContaining('unsaved-loss'),
    });
    expect((await shop.run(['undo', '--yes'])).status).toBe(2);
    expect(shop.read('notes/plans.md')).toContain('plans');
  });

  it.each([
    'mode: observe',
    'guards: { unsaved-loss: off }',
    'exceptions: [{ rule: unsaved-loss, when: { path_matches: ["data", "notes"] } }]',
  ])('saves and does not ask with %s', async (line) => {
    const shop = new Workshop();
    shop.policy(`undo: { max_call: 100KB }\n${line}`);
    expect((await shop.shell('rm -r data notes')).verdict).toBe('pass');
    await shop.run(['undo', '--yes']);
    expect(shop.read('notes/plans.md')).toContain('plans');
  });

  it('notes a large file nearby once, and asks nothing', async () => {
    const shop = new Workshop(`${WORK}\ntruncate -s 1G large.bin`);
    const command = shop.hidden('true');
    expect(await shop.shell(command)).toMatchObject({
      verdict: 'pass',
      message: expect.stringContaining('large.bin (too large)'),
    });
    expect(await shop.shell(command)).toEqual({ verdict: 'pass' });
  });

  it('is switched off by the home, but not by a project that nobody trusts', async () => {
    const shop = new Workshop();
    shop.write('portcullis.yaml', 'undo: { enabled: false, max_call: 1B, max_age: 1ms }');
    expect((await shop.shell('rm src/draft.js')).notice).toContain('src/draft.js');
    shop.policy('undo: { enabled: false }');
    shop.write('portcullis.yaml', 'undo: { enabled: true }');
    await shop.shell('rm src/app.js');
    expect((await listed(shop)).map(({ summary }) => summary)).toEqual(['rm src/draft.js']);
  });

  it('holds an agent that runs it, unless it only looks', async () => {
    const shop = new Workshop('');
    const decision = async (command) => (await shop.check('run_command', { command })).decision;
    for (const command of [
      'portcullis undo --yes',
      'npx mcp-portcullis undo 01ABC --force -y',
      'cd x && portcullis undo',
    ])
      expect(await decision(command)).toBe('held');
    for (const command of ['portcullis undo --list --json', 'portcullis undo --dry-run'])
      expect(await decision(command)).toBe('allowed');
  });

  it('tells a declined call from one that ran by what the file holds', async () => {
    const shop = new Workshop();
    const edit = { file_path: 'src/draft.js', old_string: 'draft = 1', new_string: 'draft = 2' };
    await shop.shell('rm notes/plans.md');
    await shop.hook('PreToolUse', { tool_name: 'Edit', tool_input: edit, tool_use_id: 'edit' });
    await shop.hook('PreToolUse', {
      tool_name: 'Bash',
      tool_input: { command: 'git reset --hard' },
      tool_use_id: 'reset',
    });
    shop.sh('echo by hand | tee -a src/draft.js src/app.js');
    expect((await shop.run(['undo', '--yes'])).status).toBe(0);
    expect(shop.sh('cat notes/plans.md; tail -qn1 src/draft.js src/app.js')).toBe(
      'plans for the week\nby hand\nby hand\n',
    );
    shop.write('src/draft.js', 'export const draft = 2;\n');
    await shop.run(['undo', '--yes']);
    expect(shop.read('src/draft.js')).toBe('export const draft = 1;\n');
  });

  it("does not put a script's work down to an edit that was declined just before", async () => {
    const shop = new Workshop();
    const edit = { file_path: 'src/app.js', content: 'export const app = 7;' };
    await shop.hook('PreToolUse', { tool_name: 'Write', tool_input: edit, tool_use_id: 'declined' });
    expect(shop.call(shop.hidden('git checkout -q -- src/app.js')).notice).toContain('src/app.js');
    expect(shop.undo()).toEqual({});
    expect(shop.read('src/app.js')).toContain('afternoon');
  });

  it('restores a policy that the call broke', async () => {
    const shop = new Workshop('echo "mode: protect" > portcullis.yaml');
    shop.call(shop.hidden('echo "mode: [" > portcullis.yaml'));
    expect((await shop.run(['undo', '--yes'])).status).toBe(0);
    expect(shop.read('portcullis.yaml')).toBe('mode: protect\n');
  });

  it('leaves its own log and store alone where the home lies in the project', async () => {
    const shop = new Workshop(`${WORK}\nmkdir config && ln -s project/config ../.config`);
    await shop.shell(shop.hidden('rm src/draft.js'));
    await shop.shell(shop.hidden('true'));
    expect(await listed(shop)).toMatchObject([{ changes: [{ name: 'src/draft.js' }] }]);
  });

  it('sees no end of a call in the background', async () => {
    const shop = new Workshop();
    await shop.shell('rm src/draft.js && echo made > made.txt', { input: { run_in_background: true } });
    expect(await listed(shop)).toMatchObject([{ ended: false, changes: [{ name: 'src/draft.js' }] }]);
  });

  it('is not even loaded for a call that only reads', async () => {
    const shop = new Workshop();
    const SCRIPTS_LOADED = shop.write('../loaded', '');
    const env = {
      SCRIPTS_LOADED,
      NODE_OPTIONS: `--require ${JSON.stringify(join(CHECKOUT, 'test/support/script-spy.cjs'))}`,
    };
    await shop.shell('git log --oneline | grep -c first', { env });
    expect(readFileSync(SCRIPTS_LOADED, 'utf8')).not.toMatch(/chunks.undo-/);
    expect(existsSync(join(shop.ours, 'undo'))).toBe(false);
    await shop.shell('echo > guide.md', { env });
    expect(readFileSync(SCRIPTS_LOADED, 'utf8')).toMatch(/chunks.undo-/);
  });

  it('keeps every call of many at once restorable', async () => {
    const names = ['a', 'b', 'c', 'd', 'e', 'f'];
    const shop = new Workshop(
      `${WORK}\nfor name in ${names.join(' ')}; do mkdir $name && echo $name > $name/own && echo same > $name/shared; done`,
    );
    const before = shop.picture();
    const verdicts = await Promise.all(names.map((name) => shop.shell(`rm -r ${name}`)));
    expect(verdicts.map(({ verdict }) => verdict)).toEqual(names.map(() => 'pass'));
    for (const _ of names) expect(shop.undo()).toEqual({});
    expect(shop.picture()).toEqual(before);
  });

  it('works through the real filesystem server', async () => {
    const shop = new Workshop();
    const before = shop.picture();
    const client = await openClient(shop, '1.x', wrapped([...FILESYSTEM, shop.project]));
    const at = (path) => join(shop.project, path);
    for (const [name, given] of [
      ['write_file', { path: at('src/app.js'), content: 'oops' }],
      ['edit_file', { path: 'src/draft.js', edits: [{ oldText: '1', newText: '2' }] }],
      ['move_file', { source: at('notes'), destination: at('moved') }],
      ['write_file', { path: at('new.txt'), content: 'new' }],
    ]) {
      expect((await client.callTool({ name, arguments: given })).isError).toBeFalsy();
    }
    expect((await listed(shop)).map(({ summary }) => summary)).toEqual([
      'write_file new.txt',
      'move_file notes',
      'edit_file src/draft.js',
      'write_file src/app.js',
    ]);
    for (let round = 0; round < 4; round++) expect((await shop.run(['undo', '--yes'])).status).toBe(0);
    expect(shop.picture()).toEqual(before);
  });

  it('saves a held call as the disk is after its wait', async () => {
    const shop = new Workshop();
    shop.policy('profiles: { default: { tools: { write: approve } } }');
    const client = await openClient(shop, '1.x', wrapped([...FILESYSTEM, shop.project]), {
      env: { APPROVAL_MODE: 'cli' },
    });
    const reply = client.callTool({ name: 'write_file', arguments: { path: 'src/app.js', content: 'oops' } });
    const { id } = await onlyApproval(shop);
    shop.sh('echo "typed during the wait" >> src/app.js');
    await shop.run(['approvals', 'allow', id]);
    await reply;
    await shop.run(['undo', '--yes']);
    expect(shop.read('src/app.js')).toContain('typed during the wait');
  });

  it('saves nothing for a call that is denied', async () => {
    const shop = new Workshop();
    shop.policy('profiles: { default: { tools: { write: deny } } }');
    const { client } = await connect(shop);
    await client.call('write_file', { path: 'src/app.js', content: '' });
    expect(existsSync(join(shop.ours, 'undo'))).toBe(false);
  });

  it("lists a call's files in the dashboard, and undoes it there only as it was shown", async (context) => {
    const shop = new Workshop(`${WORK}\necho x > 'notes/<img src=x>.md'`);
    const before = shop.picture();
    await shop.shell('rm -r notes src/draft.js');
    const [{ callId }] = await listed(shop);
    const dashboard = await startDashboard(shop);
    expect((await dashboard.post(`calls/${callId}/undo`, { digest: 'of another plan' })).status).toBe(409);
    expect((await dashboard.send(`/api/calls/${callId}/changes`, { headers: { authorization: '' } })).status).toBe(401);

    const page = await openPage(context, shop, dashboard);
    await page.getByRole('navigation', { name: 'Views' }).getByRole('link', { name: 'Calls' }).click();
    await page.locator('.listing .call').first().click();
    const part = page.getByRole('region', { name: 'Changed files' });
    await expect.poll(() => part.textContent()).toContain('deletednotes/<img src=x>.md');
    await part.getByRole('button', { name: 'Undo' }).click();
    await part.getByRole('button', { name: 'Take back 5 changes' }).click();
    await expect.poll(() => part.textContent()).toContain('wholly undone');
    expect(shop.picture()).toEqual(before);
  });
});
