// Tells the trace which test file each read is for. src/verify/inputs/attribute.ts has the verbs. Whatever is
// not recognised here counts for every file, so a runner that changes its insides only runs more.
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const { relative, resolve } = require('node:path');
const { fileURLToPath } = require('node:url');
const vm = require('node:vm');
const { isMainThread } = require('node:worker_threads');

const PRELOAD = `--require ${JSON.stringify(__filename)}`;
const WORKER = /\/(?:jest-worker|tinypool|vitest\/dist\/workers)\//;
/** What only finds files, and so asks what they are and no more. */
const RESOLVER =
  /\/(?:jest-(?:haste-map|resolve|util|config|runtime)|@jest\/core|vite|vite-node|vitest|tinyglobby|fdir)\//;
/** What reads source for an index, a stack trace or a coverage report. */
const BYSTANDER =
  /\/(?:jest-haste-map|jest-message-util|source-map-support|@vitest\/coverage-\w+|istanbul-[\w-]+)\//;
const DOCBLOCK_READER = /^(?:getSpecifications(?:Environments|Options)|groupFilesByEnv)$/;
const WRAPPER = /observe\.cjs|graceful-fs|^node:/;

const { existsSync } = fs;
let root;

function say(verb, ...words) {
  existsSync(`/b3ubot-trace/${verb}/${words.join('\x1f')}`);
}

function pathOf(file) {
  if (file instanceof URL || /^file:/.test(file)) return fileURLToPath(file);
  return typeof file === 'number' || file?.fd !== undefined ? undefined : resolve(String(file));
}

function isProjects(path) {
  return path?.startsWith(`${root}/`) && !path.includes('/node_modules/');
}

/** The nearest caller that is more than a wrapper, with the names of the functions on the stack. */
function findCaller() {
  const frames = readFrames();
  // While one stack trace is being formatted, another comes as plain text.
  if (!Array.isArray(frames)) return { file: '/source-map-support/', name: '', names: [] };
  const frame = frames.find((each) => each.getFileName() && !WRAPPER.test(each.getFileName()));
  return {
    // Only a package counts, since a project may itself be called `vite`.
    file: /.*\/node_modules(\/.*)/.exec(frame?.getFileName())?.[1] ?? '',
    name: frame?.getFunctionName() ?? '',
    names: frames.map((each) => each.getFunctionName()),
  };
}

function readFrames() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder = {};
  try {
    Object.assign(Error, { prepareStackTrace: (_, frames) => frames, stackTraceLimit: 12 });
    Error.captureStackTrace(holder);
    return holder.stack;
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}

function before(owner, name, notice) {
  const original = owner[name];
  owner[name] = new Proxy(original, {
    apply(_, self, args) {
      tolerantly(() => notice(...args));
      return Reflect.apply(original, self, args);
    },
  });
}

function onUse(owners, names, notice) {
  for (const owner of owners)
    for (const name of names.filter((each) => owner[each]))
      before(owner, name, (file) => {
        const path = pathOf(file);
        if (isProjects(path)) notice(path, findCaller());
      });
}

/** Nothing here may change what a call does: a bad argument is for the real function to refuse. */
function tolerantly(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** Native resolvers stat files too and cannot be told apart, so a stat counts only where code is seen to ask. */
function skim(currentPart) {
  say('skim');
  onUse([fs, fs.promises], ['stat', 'statSync', 'lstat', 'lstatSync'], (path, { file }) => {
    if (!RESOLVER.test(file) && !BYSTANDER.test(file)) say('use', currentPart(file) ?? '', path);
  });
}

/** A worker runs one file after another, and each gets its own copy of every module. */
function observeJest() {
  let part;
  skim((asker) => (/\/(?:ts-jest|@jest\/transform)\//.test(asker) ? part : undefined));
  onUse([fs, fs.promises], ['readFile', 'readFileSync'], (path, { file, name }) => {
    if (name === 'runTestInternal') part = relative(root, path);
    if (part && (name === 'runTestInternal' || file.includes('/jest-runtime/'))) {
      say('load', path);
      say('use', part, path);
    } else if (BYSTANDER.test(file) && !path.endsWith('package.json')) say('peek', path);
  });
}

/** The main process reads each module once, for whichever workers come to run it. */
function observeVitest() {
  skim(() => undefined);
  onUse([fs, fs.promises], ['readFile', 'readFileSync'], (path, { file, name, names }) => {
    const readsDocblock = file.includes('/vitest/') && names.some((each) => DOCBLOCK_READER.test(each));
    if (readsDocblock || (name === 'loadAndTransform' && file.includes('/vite/'))) say('load', path);
    else if (BYSTANDER.test(file)) say('peek', path);
  });
  // A module that the main process runs itself, as a global setup, is for all.
  for (const name of ['runInThisContext', 'runInContext'])
    before(vm, name, (...args) => noteModule(args.at(-1), ''));
}

function observeVitestWorker() {
  let part;
  const notice = (...args) => {
    const test = globalThis.__vitest_worker__?.filepath;
    if (!test) return say('whole');
    const now = relative(root, test);
    if (part !== undefined && part !== now) say('whole');
    // A thread shares its process with other files.
    if (part === undefined && isMainThread) say('own', now);
    part = now;
    noteModule(args.at(-1), part);
  };
  for (const name of ['runInThisContext', 'runInContext']) before(vm, name, notice);
}

function noteModule(options, part) {
  const name = options?.filename?.replace(/\?.*/, '');
  const path = name && pathOf(name);
  if (isProjects(path)) say('use', part, path);
}

/** Called in the runner's own process. Its workers load this file by themselves. */
function observeRunner(runner, treeRoot) {
  root = treeRoot;
  say('runner');
  process.env.B3UBOT_OBSERVE = JSON.stringify({ runner, root });
  if (runner === 'node_test') return;
  process.env.NODE_OPTIONS = `${PRELOAD} ${process.env.NODE_OPTIONS ?? ''}`.trim();
  (runner === 'jest' ? observeJest : observeVitest)();
  syncBuiltinESMExports();
}

/** Tests, and what they start, get the environment that they would have had. */
function observeWorker({ runner, root: treeRoot }) {
  const { env } = process;
  root = treeRoot;
  delete env.B3UBOT_OBSERVE;
  env.NODE_OPTIONS = env.NODE_OPTIONS?.replace(PRELOAD, '').trim() ?? '';
  if (!env.NODE_OPTIONS) delete env.NODE_OPTIONS;
  if (runner === 'node_test') return say('own', relative(root, process.argv[1]));
  if (isMainThread && !WORKER.test(process.argv[1] ?? '')) return;
  (runner === 'jest' ? observeJest : observeVitestWorker)();
  syncBuiltinESMExports();
}

const asked = process.env.B3UBOT_OBSERVE && JSON.parse(process.env.B3UBOT_OBSERVE);
if (asked?.runner === 'node_test' && !process.env.NODE_TEST_CONTEXT) say('skim');
else if (asked) observeWorker(asked);

module.exports = { observeRunner };
