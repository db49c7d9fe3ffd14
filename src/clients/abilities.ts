// What a server can do, guessed from the words in its name and package, because no server is started to ask.
import { type WordSet, wordSet, wordsOf } from '../shared/words.ts';

export type Ability = 'private' | 'untrusted' | 'outbound' | 'shell';

const KINDS: readonly { readonly words: WordSet; readonly abilities: readonly Ability[] }[] = [
  {
    words: wordSet('shell bash zsh powershell pwsh terminal iterm tmux commander commands exec ssh applescript'),
    abilities: ['shell', 'private', 'untrusted', 'outbound'],
  },
  { words: wordSet('filesystem files file fs git obsidian'), abilities: ['private'] },
  {
    words: wordSet(`postgres postgresql mysql sqlite mssql mongodb mongo redis supabase neon database db bigquery
      snowflake clickhouse memory notes vault kubernetes k8s aws azure gcloud stripe`),
    abilities: ['private'],
  },
  {
    words: wordSet('fetch browser browserbase playwright puppeteer selenium chrome firecrawl curl web'),
    abilities: ['untrusted', 'outbound'],
  },
  {
    words: wordSet('brave tavily exa perplexity duckduckgo wikipedia arxiv rss context7 deepwiki youtube'),
    abilities: ['untrusted'],
  },
  { words: wordSet('sentry'), abilities: ['private', 'untrusted'] },
  {
    words: wordSet(`github gitlab bitbucket gitea jira atlassian confluence linear asana trello notion zendesk intercom
      slack discord telegram whatsapp teams mail email gmail outlook imap calendar gdrive zapier`),
    abilities: ['private', 'untrusted', 'outbound'],
  },
];

export function abilitiesOf(names: string): ReadonlySet<Ability> {
  const words = [...wordsOf(names), ...names.toLowerCase().split(/[^a-z\d]+/)];
  return new Set(KINDS.flatMap((kind) => (words.some((word) => kind.words.has(word)) ? kind.abilities : [])));
}
