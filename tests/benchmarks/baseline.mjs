// What we must beat: each job done directly inside Node, with synchronous file calls, no cache and no pipe.
import fs from "node:fs";
import path from "node:path";

const keys = (root) => fs.readdirSync(path.join(root, "projects"));
const folder = (root, key) => path.join(root, "projects", key, "memory");
const newestFirst = (rows) => rows.sort((a, b) => b.mtimeMs - a.mtimeMs);

function list(root, key) {
  const dir = folder(root, key);
  return fs
    .readdirSync(dir, { withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name.endsWith(".md"))
    .map(({ name }) => {
      const { size, mtimeMs } = fs.statSync(path.join(dir, name));
      return { name, size, mtimeMs };
    });
}

function summarise(root, key) {
  const files = list(root, key);
  const bytes = files.reduce((sum, file) => sum + file.size, 0);
  return { key, count: files.length, bytes, mtimeMs: files.reduce((last, file) => Math.max(last, file.mtimeMs), 0) };
}

function search(root, key, query) {
  const wanted = query.toLowerCase();
  return newestFirst(list(root, key)).flatMap((file) => {
    const text = fs.readFileSync(path.join(folder(root, key), file.name), "utf8");
    const offset = text.toLowerCase().indexOf(wanted);
    return offset < 0 ? [] : [{ ...file, snippet: text.slice(Math.max(0, offset - 40), offset + 60) }];
  });
}

function differing(root, source, key) {
  const at = (base, name) => path.join(folder(base, key), name);
  return list(source, key).filter(
    ({ name }) =>
      !fs.existsSync(at(root, name)) || !fs.readFileSync(at(source, name)).equals(fs.readFileSync(at(root, name))),
  );
}

/** The same names and params as our methods. */
export const baseline = (root) => ({
  listProjects: () => newestFirst(keys(root).map((key) => summarise(root, key))),
  listFiles: ({ key }) => newestFirst(list(root, key)),
  searchFiles: ({ key, query }) => search(root, key, query),
  searchAll: ({ query }) => keys(root).flatMap((key) => search(root, key, query)),
  importZcodeScan: ({ sourceRoot }) => keys(sourceRoot).flatMap((key) => differing(root, sourceRoot, key)),
});
