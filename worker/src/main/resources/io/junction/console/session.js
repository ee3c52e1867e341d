// What one browser tab remembers across reloads: its token and, for each principal, its work.

const TOKEN = 'junction.token';

export const session = {
  /** The answer of GET /v1/viewer. */
  viewer: null,

  get admin() {
    return this.viewer.workspace === null;
  },

  get token() {
    return sessionStorage.getItem(TOKEN);
  },

  signIn(token) {
    sessionStorage.setItem(TOKEN, token);
    this.viewer = null;
  },

  /** Keys stay, since a write may still be in doubt when its principal signs in again. */
  signOut() {
    sessionStorage.removeItem(TOKEN);
    this.viewer = null;
  },
};

/** A remembered value of the principal that is signed in now. Null removes it. */
export function slot(name) {
  const key = JSON.stringify([
    'junction',
    session.viewer.workspace,
    session.viewer.principal,
    name,
  ]);
  return {
    get: () => JSON.parse(sessionStorage.getItem(key)),
    set: (value) =>
      value === null
        ? sessionStorage.removeItem(key)
        : sessionStorage.setItem(key, JSON.stringify(value)),
  };
}

/** Sets a slot whose value may be too large for the browser's storage. Says whether it fitted. */
export function remember(where, value) {
  try {
    where.set(value);
    return true;
  } catch {
    where.set(null);
    return false;
  }
}
