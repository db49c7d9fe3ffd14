export const KINDS = [
  'private-key',
  'jwt',
  'bearer',
  'basic-auth',
  'cookie',
  'password',
  'url-password',
  'url-token',
  'env-value',
  'openai',
  'anthropic',
  'github',
  'gitlab',
  'aws-access-key',
  'aws-secret-key',
  'google',
  'azure',
  'slack',
  'stripe',
  'npm',
  'pypi',
  'huggingface',
  'supabase',
  'vercel',
  'sendgrid',
  'twilio',
  'discord',
  'telegram',
  'age',
  'terraform',
  'api-key',
] as const;

export type Kind = (typeof KINDS)[number];

const MASK = new RegExp(String.raw`\[REDACTED:(?:${KINDS.join('|')})\]`);

export function mask(kind: string): string {
  return `[REDACTED:${kind}]`;
}

/** True only for the masks that we emit, so that text about redaction can still be written. */
export function holdsMask(text: string): boolean {
  return MASK.test(text);
}
