import type { Kind } from './mask.ts';
import { endOf, type Reader } from './spans.ts';

/**
 * A kind, its cues, a pattern, and the rest of the token. The pattern reads a bounded stretch: just enough to be sure.
 * So a miss is cheap, and a token that is cut off is still known.
 */
type Shape = readonly [kind: Kind, cues: string, pattern: RegExp, rest?: RegExp];

const WORD = /[\w-]*/y;
const ALPHANUMERIC = /[A-Za-z\d]*/y;
const BASE64 = /[\w+/=-]*/y;
const DOTTED = /[\w-]*(?:\.[\w-]+){0,4}/y;

/** `\b` in a pattern means the start of a word, also after an escape: `\n`, `%20` or a terminal colour. */
const WORD_START = String.raw`(?:(?<![A-Za-z\d])|(?<=\\[nrt]|%[\dA-F]{2}|\dm))`;

const SHAPES: readonly Shape[] = [
  ['anthropic', 'sk-', /sk-ant-[\w-]{20}/],
  ['openai', 'sk-', /sk-(?:proj|svcacct|admin|None)-(?=[\w-]{0,30}[A-Z\d])[\w-]{20}/],
  ['openai', 'sk-', /\bsk-(?!ant-)(?:[A-Za-z\d]{20}|(?=[\w-]{0,30}\d)(?=[\w-]{0,30}(?:[A-Z]|[a-f\d]{16}))[\w-]{20})/],
  ['openai', 'sk-', /sk-(?=[a-z\d]{0,20}[A-Z])[A-Za-z\d]{40}/],
  ['github', 'ghp gho ghu ghs ghr', /gh[pousr]_[A-Za-z\d]{20}/],
  ['github', 'github_', /github_pat_\w{22}/],
  [
    'gitlab',
    'glpat glptt gldt glrt glcbt glft glsoat gloas glagent glimt glffct',
    /gl(?:pat|dt|rt|cbt|ptt|ft|soat|oas|agent|imt|ffct)-[\w-]{20}/,
    DOTTED,
  ],
  ['gitlab', 'GR1348941', /GR1348941[\w-]{20}/],
  ['aws-access-key', 'AKIA ASIA ABIA ACCA', /\b(?:AKIA|ASIA|ABIA|ACCA)[A-Z\d]{16}(?![A-Z\d])/, ALPHANUMERIC],
  ['aws-access-key', 'AKI', /AKIA(?![A-Z\d]{0,13}AAA)(?=[A-Z]{0,15}\d)[A-Z\d]{16}/, /[A-Z\d]*/y],
  ['google', 'AIz', /\bAIza[\w-]{30}|AIzaSy[\w-]{28}/],
  ['google', 'ya2 GOC 1//', /ya29\.[\w.-]{20}|GOCSPX-[\w-]{20}|\b1\/\/0[\w-]{40}/, DOTTED],
  ['azure', '8Q~ 7Q~', /[78]Q~[\w~.-]{31}/, /[\w~.-]*/y],
  ['slack', 'xox xap', /(?:xox[abcdeoprs]|xapp)-(?=[\w-]{0,12}\d)[\w%-]{10}/, /[\w%-]*/y],
  [
    'slack',
    'services/ workflows/ triggers/',
    /(?<=hooks\.slack\.com\/)(?:services|workflows|triggers)\/[\w/]{20}/,
    /[\w/]*/y,
  ],
  ['stripe', 'sk_ rk_ whs', /[sr]k_(?:live|test|prod)_[A-Za-z\d]{16}|whsec_[A-Za-z\d+/]{24}/, BASE64],
  ['npm', 'npm_', /npm_[A-Za-z\d]{30}/],
  ['pypi', 'pyp', /pypi-Ag[\w-]{30}/],
  ['huggingface', 'hf_ api_org_', /(?:hf|api_org)_[A-Za-z\d]{30}/],
  ['supabase', 'sbp sb_', /sbp_(?:oauth_|v0_)?[A-Za-z\d]{20}|sb_secret_[\w-]{20}/],
  ['vercel', 'vcp vci vca vcr vck', /\bvc[piark]_[A-Za-z\d]{20}/],
  ['vercel', 'vercel_', /vercel_(?:blob_rw_\w{20}|(?=[A-Za-z]{0,19}\d)[A-Za-z\d]{20})/],
  ['sendgrid', 'SG.', /SG\.[\w-]{20,24}\.[\w-]{20}/],
  ['twilio', 'SK0 SK1 SK2 SK3 SK4 SK5 SK6 SK7 SK8 SK9 SKa SKb SKc SKd SKe SKf', /\bSK[a-f\d]{32}(?!\w)/],
  ['discord', 'webhooks/', /(?<=discord(?:app)?\.com\/api\/)webhooks\/\d{15,22}\/[\w-]{30}/],
  [
    'discord',
    'MT MD Mj Mz ND NT Nj Nz OD OT'.replace(/\w\w/g, withThirdOfDigits),
    /\b[MNO][A-Za-z\d]{23,27}\.[\w-]{6}\.[\w-]{27}/,
  ],
  ['telegram', ':AA', /(?<=\d{8}):AA[\w-]{30}/],
  ['age', 'AGE-', /AGE-SECRET-KEY-(?:PQ-)?1[A-Z\d]{20}/],
  ['jwt', 'eyJ', /eyJ[\w-]{8,400}\.(?:eyJ[\w-]|[\w-]{2,80}\.|[\w-]{80}|\.[\w-]{8})/, DOTTED],
  ['jwt', 'eyJ', /eyJ(?:hbGci|0eXAi|raWQi|4NW|qd2si)[\w-]{380}/, DOTTED],
  // A PEM key in base64, as a kubeconfig holds it.
  ['private-key', 'LS0', /LS0tLS1CRUdJTiB(?:SU0EgUFJJVkFU|QUklWQVRF|FQyBQUklWQVRF|PUEVOU1NIIFBS)/, BASE64],
  // Our own dashboard's token.
  ['api-key', 'pcd_', /pcd_[a-f\d]{32}/],
  // Groq, xAI, Perplexity, Replicate, Tavily, Pinecone, LangSmith.
  ['api-key', 'gsk_ xai- pplx- r8_', /\b(?:gsk_|xai-|pplx-|r8_)[A-Za-z\d]{32}/],
  ['api-key', 'tvl pcs lsv', /\b(?:tvly-|pcsk_|lsv2_(?:pt|sk)_)[\w-]{30}/],
  // DigitalOcean, Docker, Databricks, Netlify, Pulumi, PlanetScale, Tailscale.
  ['api-key', 'dop_ doo_ dor_ dapi pul-', /\b(?:do[por]_v1_|dapi|pul-)[a-f\d]{32}/],
  ['api-key', 'dck nfp psc tsk', /\b(?:dckr_[po]at_|nfp_|pscale_(?:tkn|pw|oauth)_|tskey-[a-z]{3,6}-)[\w-]{24}/],
  // Vault, Doppler, 1Password, Grafana, Sentry, Atlassian.
  ['api-key', 'hvs hvb dp.', /\b(?:hv[sb]\.|dp\.(?:pt|st|sa|ct)\.)(?=[\w.-]{0,30}\d)[\w.-]{24}/, DOTTED],
  ['api-key', 'ops_ glc_ glsa_ sntry ATATT', /\b(?:ops_eyJ|glc_eyJ|glsa_|sntry[su]_|ATATT3)[\w+/=-]{30}/, BASE64],
  // Notion, Linear, Figma, Shopify, Square, Postman, RubyGems, Brevo.
  ['api-key', 'ntn_ lin_ secret_', /\b(?:ntn_|lin_api_|secret_)(?=[A-Za-z]{0,30}\d)[A-Za-z\d]{40}/],
  ['api-key', 'figd_ sq0', /\b(?:figd_|sq0(?:atp|csp)-)[\w-]{22}/],
  ['api-key', 'shp PMAK rubygems_ xkeysib', /\b(?:shp(?:at|ca|pa|ss)_|PMAK-|rubygems_|xkeysib-)[a-f\d]{24}/],
  // Amazon Bedrock, Alibaba Cloud, Cloudflare's origin CA, OpenShift.
  ['api-key', 'ABSK bedrock-', /\b(?:ABSKQmVkcm9ja0|bedrock-api-key-YmVk)[A-Za-z\d+/]{24}/, BASE64],
  ['api-key', 'LTAI', /\b(?<![+/])LTAI(?=[A-Za-z]{0,19}\d)[A-Za-z\d]{20}(?![\w+/])/],
  ['api-key', 'v1.0- sha256~', /\b(?:v1\.0-[a-f\d]{24}-[a-f\d]{24}|sha256~[\w-]{40})/],
  // Heroku, Fly.io, HCP Terraform, Prefect, Sourcegraph, ReadMe, Clojars.
  ['api-key', 'HRKU- fo1_ fm1 fm2_', /\b(?:HRKU-|fo1_|fm(?:1a|1r|2)_)(?=[\w+/-]{0,35}\d)[\w+/-]{36}/, BASE64],
  ['terraform', '.atlasv1.', /(?<=[A-Za-z\d]{14})\.atlasv1\.[\w-]{40}/, BASE64],
  ['api-key', 'pnu_ rdme_ CLOJARS_ sgp_', /\b(?:(?:pnu|rdme|CLOJARS)_[A-Za-z\d]{36}|sgp_(?:local_)?[a-f\d_]{40})/],
  // Artifactory, Dynatrace, Grafana's older keys, 1Password's secret key.
  ['api-key', 'AKCp cmVmdGtu eyJrIjoi', /\b(?<![+/])(?:AKCp|cmVmdGtu|eyJrIjoi)[A-Za-z\d]{56}/, BASE64],
  ['api-key', 'dt0', /\bdt0[cs]\d\d\.[A-Za-z\d]{24}\.[A-Za-z\d]{24}/],
  ['api-key', 'A3-', /\bA3-[A-Z\d]{6}-[A-Z\d]{6}-?[A-Z\d]{5}(?:-[A-Z\d]{5}){3}/],
  // Airtable, Meta, Adobe, Microsoft Teams.
  ['api-key', 'pat', /\bpat[A-Za-z\d]{14}\.[a-f\d]{40}/],
  ['api-key', 'EAA', /\b(?<![+/])EAA(?![A-Za-z\d]{0,90}AAA)[A-Za-z\d]{90}/],
  ['api-key', 'p8e-', /\bp8e-[\w-]{32}/],
  ['api-key', 'webhookb2/', /(?<=\.office\.com\/)webhookb2\/[a-f\d-]{36}@/, /[\w/@-]*/y],
  // EasyPost, Shippo, Duffel, Flutterwave.
  ['api-key', 'EZAK EZTK', /\b(?<![+/])EZ[AT]K[A-Za-z\d]{54}(?![\w+/])/],
  [
    'api-key',
    'shippo_ duffel_ FLWSECK',
    /\b(?:(?:shippo|duffel)_(?:live|test)_|FLWSECK(?:_TEST)?-)(?=[\w-]{0,31}\d)[\w-]{32}/,
  ],
];

/** Where a token is known by its middle: the part before that belongs to it. */
const HEADS: Partial<Record<Kind, RegExp>> = {
  azure: /[\w~.]{0,3}$/,
  terraform: /[A-Za-z\d]{14}$/,
  telegram: /\d{8,12}$/,
};

/** What documentation puts in place of a token. */
const FILLER = /[_-](?:x{12}|X{12}|your[_-]|YOUR[_-])/;

export const SHAPE_READERS: readonly Reader[] = SHAPES.map(([kind, cues, { source }, rest = WORD]) => {
  let pattern: RegExp | undefined;
  return {
    cues: cues.split(' '),
    read({ text, eager, found }, index) {
      pattern ??= new RegExp(source.replaceAll('\\b', WORD_START), 'y');
      const known = endOf(pattern, text, index);
      if (known < 0 || (!eager && FILLER.test(text.slice(index, known)))) return index;
      const head = HEADS[kind]?.exec(text.slice(Math.max(0, index - 14), index))?.[0] ?? '';
      const end = endOf(rest, text, known);
      found.push({ start: index - head.length, end, kind });
      return end;
    },
  };
});

/** A Discord token starts with a number in base64, which leaves few choices for its first three characters. */
function withThirdOfDigits(start: string): string {
  return [...'AEIMQUYcgk'].map((third) => start + third).join(' ');
}
