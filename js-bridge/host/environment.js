/** What the worker may know of dsh's environment. It runs outside the sandbox, so no workspace has a say in it. */

// An allowlist, so that no provider key reaches the worker. PYTHONPATH is not on it: it often names a workspace.
const INHERITED =
  /^(PATH|HOME|USERPROFILE|HOMEDRIVE|HOMEPATH|SYSTEMROOT|(LOCAL)?APPDATA|TMP|TEMP|TMPDIR|TZ|LANG|LC_\w+|LD_LIBRARY_PATH|PYTHON(HOME|USERBASE)|DSH_HOME|CLAUDE_CONFIG_DIR|ZCODE_(STORAGE_DIR|BETA|ENV))$/i;
// For downloading the embedding model.
const NETWORK = /^(HF_ENDPOINT|HF_HUB_(DOWNLOAD_TIMEOUT|OFFLINE)|(HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR))$/i;
// dsh copies the launch folder's `.env` into `process.env` too, and records that layer as "project-env".
const USERS_OWN = ["process", "user-env"];

/** @param {import("./dsh.js").LaunchEnvironment} launch */
export function workerEnvironment(launch) {
  /** @type {Record<string, string>} */
  const environment = {};
  for (const name of Object.keys(process.env)) {
    const entry = (INHERITED.test(name) || NETWORK.test(name)) && launch.getFrom(name, USERS_OWN);
    if (entry) environment[name] = entry.value;
  }
  return environment;
}
