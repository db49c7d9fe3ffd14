// The page can grant approvals, so nobody else gets in.
import { hash, timingSafeEqual } from 'node:crypto';
import type { Context, MiddlewareHandler } from 'hono';
import { secureHeaders } from 'hono/secure-headers';

const [SELF, NONE] = [["'self'"], ["'none'"]];

export const hardening: MiddlewareHandler = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    imgSrc: SELF,
    connectSrc: SELF,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
    // With no policy to make one, no string can become markup or script.
    requireTrustedTypesFor: ["'script'"],
    trustedTypes: NONE,
  },
  xFrameOptions: 'DENY',
  strictTransportSecurity: false,
});

/** A foreign Host is a site that made its name lead here; a foreign Origin is a page that calls across. */
export function sameOriginOnly(port: number): MiddlewareHandler {
  const hosts = ['127.0.0.1', 'localhost'].map((name) => new URL(`http://${name}:${port}`).host);
  return async (context, next) => {
    const { host = '', origin = `http://${host}` } = context.req.header();
    context.header('Cache-Control', 'no-store');
    if (hosts.includes(host) && origin === `http://${host}`) return next();
    return context.json({ error: 'Only the dashboard’s own page may ask this.' }, 403);
  };
}

/** Such a tab does not get in by the token of other tabs, or a site could open an approval under the next click. */
export function isSentByAnotherSite(context: Context): boolean {
  return ['cross-site', 'same-site'].includes(context.req.header('sec-fetch-site') ?? '');
}

export function tokenHoldersOnly(token: string): MiddlewareHandler {
  const digestOf = (text: string): Buffer => hash('sha256', text, 'buffer');
  return async (context, next) => {
    const given = /^Bearer +(.*)$/i.exec(context.req.header('authorization') ?? '')?.[1] ?? '';
    if (timingSafeEqual(digestOf(given), digestOf(token))) return next();
    const error = 'Send the token from the link that "portcullis dashboard" prints, as "Authorization: Bearer TOKEN".';
    return context.json({ error }, 401, { 'WWW-Authenticate': 'Bearer' });
  };
}
