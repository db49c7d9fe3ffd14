import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { writeHistory } from '../../bench/dashboard-history.ts';
import { RULES } from '../../src/shared/rules.ts';
import { Agent } from '../hooks/agents.ts';
import { connect } from '../support/wire.ts';
import { BIN, World } from '../support/world.ts';
import { ASKS_IN_PAGE, desk, FORCE_PUSH, startDashboard } from './support.ts';

describe('a day of two clients', () => {
  it('is shown by conversation, and each count opens the list that it counts', async (context) => {
    const { world, dashboard, page, server, go, rows, part } = await desk(context);
    const [claude, codex] = [new Agent(world, 'claude-code', { APPROVAL_MODE: 'auto' }), new Agent(world, 'codex')];
    const shell = await server('shell', { env: { ...ASKS_IN_PAGE, CLAUDE_CODE_SESSION_ID: claude.id } });
    const write = ['Write', { content: 'new '.repeat(200), file_path: world.write('notes.md', 'old') }, 'write-1'];
    await claude.send(claude.spelling.before(claude, ...write));
    world.write('notes.md', write[1].content);
    await claude.send(claude.spelling.after(claude, ...write, 'ok'));
    const pushed = shell.client.call('run_command', FORCE_PUSH);
    await expect.poll(() => dashboard.get('approvals')).toHaveLength(1);
    await dashboard.post(`approvals/${(await dashboard.get('approvals'))[0].id}`, { choice: 'once' });
    await pushed;
    await claude.shell('terraform destroy', 'published');
    await claude.shell('kubectl delete namespace shop');
    await codex.shell('cat .env /srv/shared/notes.txt');
    await (await server('files')).client.call('read_file', { path: 'a.txt' });
    expect((await world.run(['undo', '--yes'])).status).toBe(0);

    const cards = page.getByRole('article');
    const counts = (card) => cards.nth(card).locator('.breakdown a').allTextContents();
    await expect
      .poll(() => counts(2))
      .toEqual(['1 allowed', '1 ran after prompt', '1 approved', '1 held', '3 asked', '1 made changes', '1 undone']);
    expect(await cards.locator('h2').allTextContents()).toEqual(
      ['Unknown client', 'Codex CLI', 'Claude Code'].map((client) => `${client} in project`),
    );
    const opensItsList = async (links) => {
      const named = await links.evaluateAll((all) => all.map(({ textContent, hash }) => [textContent, hash]));
      for (const [label, hash] of named) {
        await page.goto(dashboard.address + hash);
        const count = Number(/\d+/.exec(label));
        const shown = () =>
          Promise.all([page.locator('.total b').textContent(), page.locator('.calls[aria-busy=false] .call').count()]);
        await expect.poll(shown, { message: label }).toEqual([`${count} call${count === 1 ? '' : 's'}`, count]);
      }
      return named.map(([label]) => Number(/\d+/.exec(label)));
    };
    expect(await opensItsList(page.locator('a.tile'))).toEqual([6, 2, 1, 1, 1, 1]);
    await go('Conversations');
    await cards.first().waitFor();
    await opensItsList(cards.nth(2).locator('.breakdown a'));
    await go('Overview');
    await page.locator('.ranking a').first().waitFor();
    await opensItsList(page.locator('.ranking a'));

    await go('Conversations');
    await page.getByRole('link', { name: 'Claude Code in project' }).click();
    await expect
      .poll(rows)
      .toEqual(['notes.md', 'git push --force', 'terraform destroy', 'kubectl delete namespace shop']);
    expect(await page.locator('.call').first().textContent()).toContain('undone');
    await page.getByRole('link', { name: /kubectl/ }).click();
    await expect.poll(() => part('Approval')).toContain('No answer and no result were seen');
    await page.getByRole('link', { name: /terraform/ }).click();
    await expect.poll(() => part('Approval')).toContain('did not say who answered');

    await go('Calls');
    await page.getByLabel('Search').fill('shop  KUBECTL');
    await expect.poll(rows).toEqual(['kubectl delete namespace shop']);
    await page.getByLabel('Search').fill('cat .env');
    await page.getByRole('link', { name: /cat \.env/ }).click();
    await expect.poll(() => part('Why')).toContain('outside-roots');
    expect(await page.locator('.advice').allTextContents()).toEqual([RULES['sensitive-path'].advice]);
  });

  it('has no call that stays held after its wrapper or hook was killed', async () => {
    const world = new World();
    const { get, listen } = await startDashboard(world);
    const pulse = await listen('pulse');
    const wrapper = await connect(world, { env: ASKS_IN_PAGE });
    void wrapper.client.call('run_command', FORCE_PUSH);
    const codex = new Agent(world, 'codex');
    const hook = world.start(['hook', 'codex'], { env: ASKS_IN_PAGE });
    hook.stdin.end(JSON.stringify(codex.spelling.before(codex, 'Bash', { command: 'terraform destroy' }, 'call-1')));
    await expect.poll(() => get('approvals')).toHaveLength(2);
    expect((await get('counts')).counts).toMatchObject({ held: 2, abandoned: 0 });
    const { revision } = pulse.events().at(-1);
    for (const child of [wrapper.child, hook]) child.kill('SIGKILL');
    await expect.poll(() => pulse.events().at(-1).approvals).toMatchObject([{ waiting: false }, { waiting: false }]);
    expect(pulse.events().at(-1).revision).not.toBe(revision);
    expect((await get('counts')).counts).toMatchObject({ held: 0, abandoned: 2 });
  });
});

describe('an open page', () => {
  it("lets a new tab in at a call's address, and no other port or site", async (context) => {
    const { world, dashboard, page, server, go } = await desk(context);
    await (await server('files')).client.call('read_file', { path: 'a.txt' });
    await go('Calls');
    await page.getByRole('link', { name: /a\.txt/ }).click();
    const [address, profile] = [page.url(), page.context()];
    expect(address).not.toContain(dashboard.token);
    await page.close();
    const tab = await profile.newPage();
    await tab.goto(address);
    expect(await tab.getByRole('region', { name: 'Request' }).textContent()).toContain('a.txt');

    const seen = [];
    const neighbour = createServer(({ headers }, response) => {
      seen.push(headers);
      response.setHeader('content-type', 'text/html').end(`<a href="${address}" target="_blank">Go</a>`);
    }).listen(0, '127.0.0.1');
    await once(neighbour, 'listening');
    world.atEnd(() => neighbour.close().closeAllConnections());
    await tab.goto(`http://127.0.0.1:${neighbour.address().port}/`);
    seen.push(await tab.evaluate(() => [{ ...localStorage }, { ...sessionStorage }]), await profile.cookies());
    expect(JSON.stringify(seen)).not.toContain(dashboard.token);
    const [sent] = await Promise.all([profile.waitForEvent('page'), tab.getByText('Go').click()]);
    await sent.getByText('Open the dashboard from its link').waitFor();

    await tab.goto(dashboard.link.replace('127.0.0.1', 'localhost'));
    await tab.getByText('Live', { exact: true }).waitFor();
    expect(await tab.evaluate(() => localStorage.length)).toBe(0);
  });

  it('follows pruning and the policy, and in observe says what would have happened', async (context) => {
    const { world, dashboard, page, server, go, rows, text } = await desk(context);
    writeHistory(join(world.ours, 'audit.db'), 40, 1);
    await page.goto(`${dashboard.address}#/calls?range=all`);
    await page.locator('.listing .call').last().click();
    await expect.poll(text).toContain('Request');
    const before = (await rows()).length;
    await world.run(['log', 'prune', '--max-age', '12h', '--yes']);
    await expect.poll(text).toContain('This call is not in the log');
    await expect.poll(async () => (await rows()).length).toBeLessThan(before);
    await expect.poll(async () => (await text()).includes(`${(await rows()).length} calls,`)).toBe(true);
    expect(await text()).not.toContain('Request');

    const { client } = await server('files', { flags: ['--mode', 'observe'] });
    await client.call('read_file', { path: 'observed/.env' });
    await page.getByRole('link', { name: /observed.*Would have stopped/ }).click();
    await expect.poll(() => page.getByLabel('Selected call').textContent()).toContain('would have blocked');
    expect(await page.getByLabel('Selected call').textContent()).not.toMatch(/deny|protected/);

    await go('Policy');
    await expect.poll(text).toContain('deny');
    world.policy('mode: observe\n');
    await expect.poll(text).toContain('would have blocked');
    expect(await text()).not.toMatch(/deny|protected/);
    const entry = { command: process.execPath, args: [BIN, 'wrap', '--name', 'notes', '--', process.execPath] };
    world.write('../.cursor/mcp.json', JSON.stringify({ mcpServers: { notes: entry } }));
    await go('Setup');
    await expect.poll(text).toMatch(/observed\s*notes/);
    expect(await text()).not.toMatch(/\b(deny|protected)/);
  });

  it.skipIf(process.platform === 'win32')('is not live while its server is silent', async (context) => {
    const { world, dashboard, page } = await desk(context);
    await page.getByText('Live', { exact: true }).waitFor();
    world.atEnd(() => dashboard.child.kill('SIGCONT'));
    const pulse = await dashboard.listen('pulse');
    await expect.poll(() => pulse.text).toMatch(/^:$/m);
    dashboard.child.kill('SIGSTOP');
    await page.getByText('Not connected').waitFor();
    dashboard.child.kill('SIGCONT');
    await page.getByText('Live', { exact: true }).waitFor();
  });
});
