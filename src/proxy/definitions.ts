import { hash } from 'node:crypto';
import type { FactFinding } from '../facts/types.ts';
import type { Gate } from '../gate/gate.ts';
import { openCall } from '../gate/open-call.ts';
import { faultOf } from '../gate/refusals.ts';
import { labelOf, type Standing } from '../pins/standing.ts';
import { elapsedMs } from '../shared/clock.ts';
import { at, isObject, listOf } from '../shared/json.ts';
import { Recent } from '../shared/recent.ts';
import { RULES } from '../shared/rules.ts';
import { LOCK_NAME } from '../shared/types.ts';
import { ErrorCode, errorAnswer } from '../wire/answers.ts';
import { membersOf, spanAt, withMembers } from '../wire/json-text.ts';
import type { Response } from '../wire/messages.ts';

const NOT_CACHEABLE = { ttlMs: '0', cacheScope: '"private"' };
const MAX_ANNOUNCED = 50_000;
/** A server can add tools without end. So many are announced one by one in a minute, and the rest in one line. */
const NEWS_A_MINUTE = 10;
const MORE = 'More definitions are new or have changed, too many to name. "portcullis pins" counts them';
const NEWS: Readonly<Record<string, string>> = {
  'tool-poisoning': 'may work against you',
  'tool-added': 'is new',
  'tool-rug-pull': 'has changed',
};

/** What the model is told about the server: its tools and its instructions, as far as they are pinned. */
export class Definitions {
  readonly #gate: Gate;
  readonly #filters: boolean;
  readonly #announced = new Recent<string, true>(MAX_ANNOUNCED);
  #minute = { start: Number.NEGATIVE_INFINITY, news: 0 };

  constructor(gate: Gate, filters: boolean) {
    this.#gate = gate;
    this.#filters = filters;
  }

  /** The text to deliver for one page of `tools/list`. */
  reviewList(reply: Response, cursor: unknown): string {
    const { engine } = this.#gate;
    const { observes } = engine;
    const tools = listOf(at(reply.result, 'tools'));
    let standings: readonly Standing[] = [];
    try {
      standings = engine.pins?.reviewPage({ cursor, nextCursor: at(reply.result, 'nextCursor'), tools }) ?? [];
    } catch (error) {
      const { ruleId, reason } = faultOf(this.#gate.tell, 'check the list of tools', error);
      const data = { ruleIds: [ruleId], reasons: [reason] };
      if (!observes)
        return errorAnswer(reply.id, ErrorCode.replyWithheld, `Portcullis withheld the list. ${reason}.`, data);
    }
    // For each tool: true to show it as it is, false to hide it, or the text to show instead.
    const shown = tools.map((tool, index) => {
      const standing = standings[index];
      const instead = standing && this.#withholds(standing) ? (standing.pinned ?? false) : true;
      // Arguments are read by the schema that the model saw.
      if (instead) engine.learnTool(instead === true ? tool : JSON.parse(instead));
      return this.#filters && !observes && engine.alwaysDenies(String(at(tool, 'name'))) ? false : instead;
    });
    if (shown.every((instead) => instead === true)) return reply.text;
    const texts = membersOf(reply.text, spanAt(reply.text, 'result', 'tools')?.start).flatMap(
      ({ start, end }, index) => (shown[index] === true ? reply.text.slice(start, end) : shown[index] || []),
    );
    return withMembers(reply.text, ['result'], { tools: `[${texts}]`, ...NOT_CACHEABLE });
  }

  /** The text to deliver for `initialize` or `server/discover`. The handshake itself always goes through. */
  reviewGreeting(reply: Response): string {
    const { result, text } = reply;
    if (!isObject(result) || !(result.protocolVersion ?? result.supportedVersions ?? result.instructions)) return text;
    let instructions: string | undefined;
    try {
      const standing = this.#gate.engine.pins?.reviewInstructions(result.instructions);
      if (!standing || !this.#withholds(standing)) return text;
      instructions = standing.pinned === '""' ? undefined : standing.pinned;
    } catch (error) {
      faultOf(this.#gate.tell, "check the server's instructions", error);
      if (this.#gate.engine.observes || result.instructions === undefined) return text;
    }
    return withMembers(text, ['result'], { instructions, ...(result.supportedVersions ? NOT_CACHEABLE : {}) });
  }

  #withholds(standing: Standing): boolean {
    const { findings, isWithheld } = this.#gate.engine.assessDefinition(standing);
    const finding = findings.at(-1);
    const digest = finding && hash('sha256', standing.offered, 'base64');
    if (finding && digest && !this.#announced.has(digest)) {
      this.#announced.set(digest, true);
      // Whoever rejected it has seen it.
      if (!this.#gate.engine.pins?.isRejected(standing)) this.#announce(standing, finding, isWithheld);
    }
    return isWithheld;
  }

  #announce({ name, pinned, drift }: Standing, finding: FactFinding, isWithheld: boolean): void {
    const gate = this.#gate;
    if (elapsedMs() - this.#minute.start > 60_000) this.#minute = { start: elapsedMs(), news: 0 };
    if (this.#minute.news++ > NEWS_A_MINUTE) return;
    const isLast = this.#minute.news > NEWS_A_MINUTE;
    const label = isLast ? '(more tools)' : labelOf(name);
    const consequence = pinned === undefined ? ', so it is hidden' : ', so the client gets the pinned one';
    const what =
      drift && finding.ruleId !== 'tool-poisoning' ? `is not in ${LOCK_NAME} as it is now` : NEWS[finding.ruleId];
    const news = isLast ? MORE : `The definition of ${label} ${what}${isWithheld ? consequence : ''}`;
    gate.tell(`${news}. ${finding.advice ?? RULES[finding.ruleId].advice}`);
    const call = openCall('tools/list', gate.engine.callerOf(label, []));
    const outcome = { decision: 'flagged', action: 'audit', findings: [finding] } as const;
    gate.recorder.record([gate.entry(call, 'request', { ruleIds: [finding.ruleId], reasons: [news] }, outcome)]);
  }
}
