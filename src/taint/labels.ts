import type { CommandFact, Facts, UrlFact } from '../facts/types.ts';
import { Recent } from '../shared/recent.ts';
import { isThisMachine } from '../shared/web-address.ts';
import { type WordSet, wordSet, wordsOf } from '../shared/words.ts';

export interface Labels {
  /** Its result may hold text that a stranger wrote. */
  readonly untrusted: boolean;
  /** Its arguments leave this machine. */
  readonly outbound: boolean;
}

/** In the name of a server or tool, these mean a service that other people write to. */
const OUTSIDE_WORDS = wordSet(`
  fetch http https web url internet browser browse playwright puppeteer selenium chrome scrape crawl firecrawl brave
  tavily exa perplexity duckduckgo google bing wikipedia arxiv news rss feed context7 deepwiki
  mail email emails gmail outlook imap inbox sms calendar
  issue issues ticket tickets github gitlab bitbucket gitea jira linear asana trello zendesk intercom sentry pr prs
  gh glab pullrequest pullrequests mergerequest mergerequests
  comment comments review reviews discussion discussions gist notion confluence gdrive
  chat message messages channel channels slack discord telegram whatsapp teams twitter tweet reddit youtube webhook`);
/** These mean the same only where the call names no file, statement or command, and nothing says that it is local. */
const OUTSIDE_UNLESS_LOCAL = wordSet('search docs documentation page post send publish');
/** These send a file away, and bring back only a receipt. */
const SENDING_WORDS = wordSet('upload share');
/** Code that these run acts in a page. */
const BROWSER_WORDS = /browser|playwright|puppeteer|selenium|chrome/i;
export const READS_ISSUES = /\b(gh|glab) (issue|pr|mr|api|search|gist|release|run)\b/;
const PUBLISHES = /^(git push|(npm|pnpm|yarn|cargo|poetry|uv) publish|twine upload|(docker|podman|gem) push)( |$)/;
const LOCAL_WORDS = wordSet(
  'file files filesystem directory fs local memory nodes graph git grep symbol symbols codebase',
);
/** What comes back from these is a receipt. */
const ONLY_SENDS = /(^|[_.-])(send|reply|forward)[_.-]?(e?mail|sms|message|$)/i;
const MAX_REMEMBERED = 1000;

type Place = 'outside' | 'receives' | 'maybe' | 'inside';

const byName = new Recent<string, Place>(MAX_REMEMBERED);

export function guessLabels(server: string, tool: string, facts: Facts): Labels {
  const { commands, urls, paths, recipients, sql, categories } = facts;
  // Nearly every command is local work, so only one that is seen to reach out counts.
  if (commands.length > 0) {
    const reachesOut =
      urls.some(isElsewhere) ||
      paths.some((path) => path.sent) ||
      BROWSER_WORDS.test(`${server} ${tool}`) ||
      commands.some(({ text }) => READS_ISSUES.test(text));
    return { untrusted: reachesOut, outbound: reachesOut || commands.some(publishes) };
  }
  const named = placeByName(`${server} ${tool}`.slice(0, 200));
  const isLocalWork = sql.length > 0 || paths.some((path) => path.access !== 'mention' && !path.remote);
  const hasWebAddress = urls.some(({ href }) => /^(http|ws|ftp)/.test(href));
  const isOutside =
    named === 'outside' ||
    (named === 'maybe' && !isLocalWork) ||
    categories.includes('fetch') ||
    paths.some((path) => path.remote) ||
    (hasWebAddress && tool === 'resources/read') ||
    recipients.length > 0;
  return {
    untrusted: isOutside && (urls.length > 0 || !ONLY_SENDS.test(tool)),
    outbound: isOutside || named === 'receives',
  };
}

export function isElsewhere({ host }: Pick<UrlFact, 'host'>): boolean {
  return !isThisMachine(host);
}

function publishes({ segments }: CommandFact): boolean {
  return segments.some(({ spellings, unwrapped }) => [...spellings, ...unwrapped].some((form) => PUBLISHES.test(form)));
}

function placeByName(names: string): Place {
  const known = byName.get(names);
  if (known) return known;
  const parts = wordsOf(names);
  const pairs = parts.slice(1).map((word, index) => parts[index] + word);
  const words = [...parts, ...pairs, ...names.toLowerCase().split(/[^a-z\d]+/)];
  const has = (table: WordSet): boolean => words.some((word) => table.has(word));
  let place: Place = has(OUTSIDE_UNLESS_LOCAL) && !has(LOCAL_WORDS) ? 'maybe' : 'inside';
  if (has(SENDING_WORDS)) place = 'receives';
  if (has(OUTSIDE_WORDS)) place = 'outside';
  byName.set(names, place);
  return place;
}
