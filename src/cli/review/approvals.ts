import { type Choice, coversOf, describeAsker, spanOf } from '../../approval/answers.ts';
import { describeCover, Grants } from '../../approval/grants.ts';
import { Inbox, type PendingApproval } from '../../approval/inbox.ts';
import { promptText, WHOLE } from '../../approval/prompt.ts';
import { answerRequest, revokeGrant } from '../../gate/answering.ts';
import { UserError } from '../../shared/errors.ts';
import { printable } from '../../shared/terminal.ts';
import { unlessUnusable } from '../../store/store.ts';
import type { HomeFlags } from '../common/options.ts';
import { counted, paint, printJson, printLines } from '../common/output.ts';
import { readHome, readSettings } from '../common/settings.ts';

export function showApprovals(flags: HomeFlags & { json?: boolean }): void {
  const { state } = readHome(flags);
  const inbox = new Inbox(state);
  const pending = inbox.pending();
  if (flags.json) printJson(pending);
  else {
    for (const approval of pending) printApproval(approval);
    if (pending.length === 0) console.log('Nothing waits for approval.');
    else console.log('Answer with "portcullis approvals allow ID [--for-run]" or "portcullis approvals deny ID".');
    const { length } = new Grants(state).open();
    if (length > 0) console.log(`"portcullis approvals grants" lists ${counted(length, 'open grant')}.`);
  }
  unlessUnusable(() => inbox.noteLook());
}

/** It does not ask again: naming the request is the answer to a question. */
export function answer(id: string, choice: Choice, flags: HomeFlags): void {
  const settings = readSettings(flags);
  const inbox = new Inbox(settings.state);
  const approval = inbox.pending().find((one) => one.id === id || one.callId === id);
  const answered = approval && answerRequest(settings, approval.id, { choice, approver: 'command' });
  if (!answered) throw new UserError(`${id} ${inbox.whyClosed(id)}. See "portcullis approvals".`);
  printApproval(approval);
  const [span, covers] = [spanOf(approval), choice === 'run' ? coversOf(approval) : []];
  if (choice === 'deny') console.log('Denied.');
  else if (covers.length > 0) printLines(`Allowed for this ${span}: ${covers.join(', ')}.`);
  else if (answered.isLate) console.log(`Allowed, if this ${span} retries the same call within five minutes.`);
  else console.log('Allowed. If the client still shows a prompt for it, close that.');
  if (choice !== 'deny' && approval.changes.length > 0)
    console.log('With that call, the new definition is accepted for good.');
}

export function showGrants(flags: HomeFlags & { json?: boolean }): void {
  const grants = new Grants(readHome(flags).state).open();
  if (flags.json) printJson(grants);
  else if (grants.length === 0) console.log('No grant is open.');
  else {
    for (const grant of grants) {
      console.log(`${paint('bold', grant.id)} ${printable(`${grant.server}: ${describeCover(grant)}`)}`);
      console.log(`    for ${describeAsker(grant)}`);
    }
    console.log('Take one back with "portcullis approvals revoke ID".');
  }
}

export function revoke(id: string, flags: HomeFlags): void {
  const revoked = revokeGrant(readSettings(flags), id, 'command');
  if (!revoked) throw new UserError(`there is no open grant ${id}. See "portcullis approvals grants".`);
  printLines(`Revoked: ${revoked}. The next such call asks.`);
}

function printApproval(approval: PendingApproval): void {
  console.log(
    `${paint('bold', approval.id)} (${approval.waiting ? 'waiting' : 'refused for now; a yes serves a retry'})`,
  );
  console.log(`${promptText(approval, WHOLE).replaceAll('\n\n', '\n')}\n`);
}
