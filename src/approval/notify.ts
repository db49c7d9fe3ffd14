import type { Redactor } from '../secrets/redactor.ts';
import { postJson } from '../shared/http/post.ts';
import { Recent } from '../shared/recent.ts';
import { type NotifyEvent, PLATFORMS, type Platform, platformOf } from './notify-platforms.ts';
import { timestampOf } from './timestamp.ts';

export interface NotifyTarget {
  readonly url: string;
  readonly platform?: Platform | 'auto' | undefined;
}

const TIMEOUT_MS = 5000;
const QUIET_MS = 6000;
const LONGEST_FIELD = 900;

/** When each address was last sent to. An agent in a loop must not flood a channel. */
const lastSent = new Recent<string, number>(16);

/** Tells an endpoint of a decision, once. Gives the cause where it was not delivered, which never holds the address. */
export async function sendNotification(
  { url, platform = 'auto' }: NotifyTarget,
  event: NotifyEvent,
  redactor: Redactor,
): Promise<string | undefined> {
  const now = performance.now();
  if (now - (lastSent.get(url) ?? -QUIET_MS) < QUIET_MS) return `at most one is sent in ${QUIET_MS / 1000} seconds`;
  lastSent.set(url, now);

  const masked = (text: string): string => redactor.text(text, LONGEST_FIELD).text;
  const payload = PLATFORMS[platform === 'auto' ? platformOf(url) : platform].payload({
    action: event.action,
    tool: masked(event.tool),
    command: masked(event.command),
    policy: masked(event.policy),
    message: masked(event.message),
    agent: masked(event.agent),
    timestamp: timestampOf(new Date()),
  });
  const answer = await postJson({ url, body: JSON.stringify(payload), timeoutMs: TIMEOUT_MS });
  if (answer.kind === 'failed') return answer.cause;
  return answer.ok ? undefined : `HTTP ${answer.status}`;
}
