import { webUrl } from '../shared/web-address.ts';
import { gemini } from './gemini.ts';
import { ollama } from './ollama.ts';
import { openai } from './openai.ts';
import type { Failure, Provider } from './provider.ts';

export const PROVIDERS = { gemini, ollama, openai } satisfies Record<string, Provider>;

export interface JudgeSettings {
  readonly provider: keyof typeof PROVIDERS;
  readonly model: string | undefined;
  readonly url: string | undefined;
  readonly apiKey: string | undefined;
  /** For one judgement, with all its retries. */
  readonly timeoutMs: number;
}

export interface JudgeDescription {
  readonly provider: string;
  readonly model: string;
  /** Without its user, password and query. */
  readonly url: string;
  /** Why every judgement would fail. */
  readonly problem?: string;
}

/** Where questions go. */
export interface Endpoint {
  readonly provider: Provider;
  readonly model: string;
  readonly url: string;
  readonly key: string | undefined;
}

/** The model and the address in force, fit to be shown. Nothing is contacted. */
export function describeJudge(settings: JudgeSettings): JudgeDescription {
  const base = baseOf(settings);
  const endpoint = endpointOf(settings);
  return {
    provider: settings.provider,
    model: modelOf(settings) ?? 'none',
    url: base ? base.origin + pathOf(base) : 'none',
    ...('cause' in endpoint && { problem: endpoint.cause }),
  };
}

export function endpointOf(settings: JudgeSettings): Endpoint | Failure {
  const provider = PROVIDERS[settings.provider];
  const model = modelOf(settings);
  const url = baseOf(settings);
  const key = settings.apiKey?.trim() || undefined;
  if (!url) return { cause: "the judge's address is not an http or https URL" };
  if (!model) return { cause: 'no model is named: set judge.model' };
  if (!key && provider.needsKey && url.origin === new URL(provider.defaultUrl).origin) {
    return { cause: 'no API key is set' };
  }
  if (key && /[^ -~]/.test(key)) return { cause: 'the API key holds a character that no key has' };
  // People paste the whole address as often as its base.
  const path = provider.path(model);
  url.pathname = pathOf(url).endsWith(path) ? pathOf(url) : pathOf(url) + path;
  return { provider, model, url: url.href, key };
}

function modelOf({ provider, model }: JudgeSettings): string | undefined {
  return model?.trim() || PROVIDERS[provider].defaultModel;
}

function baseOf(settings: JudgeSettings): URL | undefined {
  const provider = PROVIDERS[settings.provider];
  // `set OLLAMA_HOST="host"` on Windows keeps the quotes.
  const setting = settings.url?.trim().replace(/^(["'])(.*)\1$/, '$2') || provider.defaultUrl;
  return webUrl(provider.urlOf?.(setting) ?? setting);
}

function pathOf(url: URL): string {
  return url.pathname.replace(/\/$/, '');
}
