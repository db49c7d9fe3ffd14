import { render } from 'preact';
import { App } from './app.tsx';
import { takeToken } from './token.ts';

takeToken();
// A new link that is pasted over the old one differs only in its fragment, which loads nothing by itself.
addEventListener('hashchange', () => takeToken() && location.reload());
render(<App />, document.body);
