// Signs in, and shows the page that the address names.

import { get } from './api.js';
import { fill, h } from './dom.js';
import { healthPage } from './health-page.js';
import { historyPage } from './history-page.js';
import { importPage } from './import-page.js';
import { button, failure, field, href, input, loading, panel } from './parts.js';
import { runPage } from './run-page.js';
import { session } from './session.js';
import { statementPage } from './statement-page.js';
import { tablesPage } from './tables-page.js';

/** Each page takes the address's parameters, and a signal that ends its work when it is left. */
const PAGES = new Map([
  ['run', { title: 'Run', draw: runPage, wide: true }],
  ['history', { title: 'History', draw: historyPage }],
  ['tables', { title: 'Tables', draw: tablesPage }],
  ['import', { title: 'Import', draw: importPage }],
  ['health', { title: 'Health', draw: healthPage }],
  ['statement', { title: 'Operation', draw: statementPage, under: 'history' }],
]);
const TOKEN_PATTERN = '[!-~]+';

const main = document.querySelector('main');
const nav = document.querySelector('nav');
const viewerBox = document.querySelector('#viewer');
let shown = { work: new AbortController() };

async function route() {
  takeTokenFromAddress();
  const before = shown.name;
  const signal = leavePage();
  if (!session.token) return askForToken();
  if (!session.viewer) {
    fill(main, loading());
    try {
      session.viewer = await get('/v1/viewer', signal);
    } catch (error) {
      if (error.status === 403) return askForToken(error);
      if (!signal.aborted) fill(main, failure(error, route));
      return;
    }
  }
  const [, wanted, query] = location.hash.match(/^#\/([a-z]*)\??(.*)$/) ?? [];
  shown.name = PAGES.has(wanted) ? wanted : session.admin ? 'health' : 'run';
  const page = PAGES.get(shown.name);
  document.title = `${page.title} · Junction`;
  document.body.classList.toggle('full-width', Boolean(page.wide));
  drawHeader(page.under ?? shown.name);
  fill(main, page.draw(Object.fromEntries(new URLSearchParams(query)), signal));
  if (shown.name !== before) scrollTo(0, 0);
  if (shown.name !== before || document.activeElement === document.body)
    (main.querySelector('[autofocus]') ?? main).focus({ preventScroll: true });
}

/** A fragment never reaches a server. It is replaced, so that Back does not show it either. */
function takeTokenFromAddress() {
  const [, token] = location.hash.match(/^#token=(.*)$/) ?? [];
  if (token === undefined) return;
  history.replaceState(null, '', location.pathname);
  session.signIn(token);
}

function leavePage() {
  shown.work.abort();
  shown = { work: new AbortController() };
  return shown.work.signal;
}

function drawHeader(current) {
  const { workspace, principal } = session.viewer;
  fill(
    nav,
    [...PAGES]
      .filter(([, page]) => !page.under)
      .map(([name, page]) =>
        h('a', { href: href(name), 'aria-current': name === current && 'page' }, page.title),
      ),
  );
  fill(
    viewerBox,
    h('span', {}, h('strong', {}, principal ?? 'admin'), ' in ', workspace ?? 'all workspaces'),
    button('Sign out', () => askForToken(), 'quiet'),
  );
}

function askForToken(refusal) {
  leavePage();
  session.signOut();
  document.title = 'Sign in · Junction';
  fill(nav);
  fill(viewerBox);
  const token = input('token', null, {
    type: 'password',
    required: true,
    pattern: ` *${TOKEN_PATTERN} *`,
    title: 'A token, without spaces',
  });
  const submit = (event) => {
    event.preventDefault();
    session.signIn(token.value.trim());
    route();
  };
  fill(
    main,
    h(
      'form',
      { class: 'sign-in', submit },
      panel(
        null,
        h('h1', {}, 'Sign in'),
        h(
          'p',
          { class: 'muted' },
          'Open the link that ',
          h('code', {}, 'junction up'),
          ' prints, or paste a token. Only this tab keeps it.',
        ),
        refusal && failure(refusal),
        field('Token', token),
        h('button', { class: 'primary' }, 'Sign in'),
      ),
    ),
  );
  token.focus();
}

addEventListener('hashchange', route);
addEventListener('unauthenticated', (event) => askForToken(event.detail));
route();
