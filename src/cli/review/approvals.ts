import { type Choice, Inbox, type PendingApproval } from '../../approval/inbox.ts';
import { promptText, WHOLE } from '../../approval/prompt.ts';
import { UserError } from '../../shared/errors.ts';
import type { HomeFlags } from '../common/options.ts';
import { paint, printJson } from '../common/output.ts';
import { readHome } from '../common/settings.ts';

export function showApprovals(flags: HomeFlags & { json?: boolean }): void {
  const pending = new Inbox(readHome(flags).state).pending();
  if (flags.json) printJson(pending);
  else if (pending.length === 0) console.log('Nothing waits for approval.');
  else {
    for (const approval of pending) printApproval(approval);
    console.log('Answer with "portcullis approvals allow ID" or "portcullis approvals deny ID".');
  }
}

/** It does not ask again: naming the request is the answer to a question. */
export function answer(id: string, choice: Choice, flags: HomeFlags): void {
  const inbox = new Inbox(readHome(flags).state);
  const approval = inbox.pending().find((one) => one.id === id || one.callId === id);
  if (!approval || !inbox.answer(approval.id, { choice, approver: 'command' })) {
    throw new UserError(`${id} is not waiting: it was answered, withdrawn or has expired. See "portcullis approvals".`);
  }
  printApproval(approval);
  if (choice === 'deny') console.log('Denied.');
  else if (!approval.waiting) console.log('Allowed, if the same call is retried within five minutes.');
  else console.log('Allowed. If the client still shows a prompt for it, close that.');
}

function printApproval(approval: PendingApproval): void {
  console.log(
    `${paint('bold', approval.id)} (${approval.waiting ? 'waiting' : 'refused for now; a yes serves a retry'})`,
  );
  console.log(`${promptText(approval, WHOLE).replaceAll('\n\n', '\n')}\n`);
}
