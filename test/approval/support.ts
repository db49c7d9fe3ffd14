import { expect } from 'vitest';
import { Inbox } from '../../src/approval/inbox.ts';
import { openState } from '../../src/store/state.ts';
import { connect } from '../support/wire.ts';

export const LATE = { APPROVAL_TIMEOUT_SECONDS: '0' };
export const push = (branch, flag = '--force') => ({ command: `git push ${flag} origin ${branch}` });

export const start = (world, env = {}, options = {}) =>
  connect(world, { flags: ['--name', 'shell'], env: { APPROVAL_MODE: 'web', ...env }, ...options });

/** The one request that `approvals` lists, once there is one. */
export async function onlyApproval(world) {
  let listed = [];
  const list = async () => {
    listed = JSON.parse((await world.run(['approvals', '--json'])).stdout);
    return listed;
  };
  await expect.poll(list, { interval: 100, timeout: 20_000 }).toHaveLength(1);
  return listed[0];
}

/** The inbox, read without a process and so without counting as somebody's look at it. */
export function inboxOf(world) {
  const state = openState(world.ours);
  world.atEnd(() => state.close());
  const inbox = new Inbox(state);
  const next = async () => {
    await expect.poll(() => inbox.pending()).not.toEqual([]);
    return inbox.pending().at(-1);
  };
  return Object.assign(inbox, { next });
}
