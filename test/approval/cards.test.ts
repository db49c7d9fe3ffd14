import { expect, it } from 'vitest';
import { openPage, startDashboard } from '../dashboard/support.ts';
import { Agent } from '../hooks/agents.ts';
import { tool } from '../support/wire.ts';
import { World } from '../support/world.ts';
import { inboxOf, push, start } from './support.ts';

it('the cards say who asks and what a yes covers, and take it back', { timeout: 120_000 }, async (context) => {
  const world = new World();
  const inbox = inboxOf(world);
  const page = await openPage(context, world, await startDashboard(world));
  const go = (view) => page.getByRole('navigation', { name: 'Views' }).getByRole('link', { name: view }).click();
  const button = (name) => page.getByRole('button', { name, exact: true });
  const agent = new Agent(world, 'codex', { APPROVAL_MODE: 'web' });
  await go('Approvals');

  const hooked = agent.shell(push('topic').command);
  await page.getByText(`From codex in ${world.project}, conversation ${agent.id}`).waitFor();
  const grant = button('Allow for this conversation: origin/topic (git-destructive)');
  await expect.poll(() => grant.isEnabled()).toBe(true);
  await page.locator('main h1').click();
  await page.keyboard.press('Enter');
  expect(await page.locator('button:focus').count()).toBe(0);
  expect(inbox.pending()).toHaveLength(1);
  await grant.click();
  expect((await hooked).verdict).toBe('pass');
  await expect.poll(() => page.locator('.grants').textContent()).toMatch(/origin\/topic.*git-destructive.*codex/);
  await button('Revoke').click();
  await page.getByText('Open grants').waitFor({ state: 'detached' });

  // Another answer wins while this one is on its way.
  const proxy = await start(world, {}, { tools: [tool('run_command')] });
  const denied = proxy.client.call('run_command', push('main'));
  const { id } = await inbox.next();
  await page.route(`**/approvals/${id}`, async (route) => {
    inbox.answer(id, { choice: 'deny', approver: 'command' });
    await page.getByText('Nothing waits for you').waitFor();
    await route.continue();
  });
  await button('Allow once').click();
  await page.getByText(/Your answer changed nothing.*already denied/).waitFor();
  expect((await denied).error).toBeDefined();

  proxy.tools = [tool('run_command', 'Runs more.')];
  await proxy.client.request('tools/list');
  const changed = proxy.client.call('run_command', { command: 'ls' });
  await expect
    .poll(() => page.locator('.request button').allTextContents())
    .toEqual(['Allow, and accept the new definition for good', 'Deny']);
  await go('Pins');
  await button('Reject').click();
  expect((await changed).error.message).toContain('rejected');
  await button('Accept anyway').click();
  await button('Accept anyway').waitFor({ state: 'detached' });
  expect((await proxy.client.call('run_command', { command: 'ls' })).result).toBeDefined();
  const acts = (await world.records()).filter(({ session }) => session === 'dashboard');
  expect(acts.map(({ method }) => method)).toEqual(['approvals/revoke', 'pins/reject', 'pins/accept']);
});
