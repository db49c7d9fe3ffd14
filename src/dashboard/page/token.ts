// Where the page keeps its token. No cookie: a browser sends those to every port of 127.0.0.1.

const KEY = 'token';

/** Moves the token out of the address bar, where a screenshot or a shared screen would show it. */
export function takeToken(): boolean {
  const token = new URLSearchParams(location.hash.slice(1)).get(KEY);
  if (token === null) return false;
  sessionStorage.setItem(KEY, encodeURIComponent(token));
  history.replaceState(null, '', '/');
  return true;
}

export function ownToken(): string | null {
  return sessionStorage.getItem(KEY);
}

/**
 * Leaves a token that was accepted for new tabs. Only a page from this very port can read it, and a program that gets
 * the port has outlived the token. That is not so under the name `localhost`, where one can listen on [::1] meanwhile.
 */
export function shareToken(token: string): void {
  if (location.hostname === '127.0.0.1') localStorage.setItem(KEY, token);
}

/** For a tab whose token was refused. False where the other tabs know no better. */
export function adoptToken(refused: string | null): boolean {
  const shared = localStorage.getItem(KEY);
  if (shared === refused) localStorage.removeItem(KEY);
  if (shared === null || shared === refused || 'sent' in document.body.dataset) return false;
  sessionStorage.setItem(KEY, shared);
  return true;
}
