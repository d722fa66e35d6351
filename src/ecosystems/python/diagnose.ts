import { join } from 'node:path';
import { EnvironmentError, NotInstalledError } from '../../core/errors.ts';
import { readStats, readText } from '../../os/files.ts';
import { parseToml, toList, valueAt } from '../parse.ts';
import type { Job, Site } from '../runner.ts';
import { installCommand, installProjectCommand } from './install.ts';
import { listInstalledDistributions, normalName, readRequirements } from './requirements.ts';
import { parseIni } from './settings.ts';

const NO_MODULE = /(?:No module named|library stub for module named) ['"]?(\w+(?:\.\w+)*)/g;
/** Packages that several distributions share, so that a missing part of one is a missing distribution. */
const NAMESPACE = /^(google|azure|zope|ruamel|jaraco|backports|sphinxcontrib|opentelemetry)\b/;

/** Modules whose distribution is not the same name with `py`, `python` or `django` around it. */
const DISTRIBUTIONS = new Map(
  Object.entries({
    attr: ['attrs'],
    bs4: ['beautifulsoup4'],
    corsheaders: ['django-cors-headers'],
    Crypto: ['pycryptodome'],
    cv2: ['opencv-python', 'opencv-python-headless'],
    django_filters: ['django-filter'],
    dns: ['dnspython'],
    fitz: ['pymupdf'],
    google: ['protobuf'],
    'google.protobuf': ['protobuf'],
    grpc: ['grpcio'],
    MySQLdb: ['mysqlclient'],
    PIL: ['pillow'],
    pkg_resources: ['setuptools'],
    rest_framework: ['djangorestframework'],
    skimage: ['scikit-image'],
    sklearn: ['scikit-learn'],
    websocket: ['websocket-client'],
  }),
);

/** How pytest complains when a plugin is absent. */
const PLUGINS = Object.entries({
  'pytest-cov': /unrecognized arguments:.* --cov/,
  'pytest-xdist': /unrecognized arguments:.* (-n|--dist|--numprocesses)/,
  'pytest-timeout': /unrecognized arguments:.* --timeout|Unknown config option: timeout/,
  'pytest-django':
    /unrecognized arguments:.* --(ds|reuse-db)|Unknown config option: DJANGO_|fixture 'db' not found/,
  'pytest-asyncio':
    /unrecognized arguments:.* --asyncio|Unknown config option: asyncio_|async def functions are not natively/,
  'pytest-rerunfailures': /unrecognized arguments:.* --reruns/,
  'pytest-mock': /fixture 'mocker' not found/,
});
const NAMED_PLUGIN =
  /(?:unrecognized arguments:.*? --|Missing required plugins: pytest-|^.{0,9}fixture ')([a-z]+)/gm;

export function findMissingDistribution(text: string, site: Site): EnvironmentError | undefined {
  const modules = [...new Set([...text.matchAll(NO_MODULE)].map(([, module = '']) => module))].filter(
    (module) => (!module.includes('.') || NAMESPACE.test(module)) && !isOwn(module, site),
  );
  const suspects = new Set([
    ...modules.flatMap(possibleDistributions),
    ...PLUGINS.filter(([, complaint]) => complaint.test(text)).map(([name]) => name),
    ...[...text.matchAll(NAMED_PLUGIN)].map(([, name]) => `pytest-${name}`),
  ]);
  const namespaces = modules
    .filter((module) => NAMESPACE.test(module))
    .map((module) => `${normalName(module)}-`);
  if (suspects.size === 0) return undefined;

  // A distribution that is there was not the cause, however like the module's its name is.
  const installed = listInstalledDistributions(site);
  const missing = readRequirements(site).find(
    ({ name }) =>
      !installed.has(name) && (suspects.has(name) || namespaces.some((start) => name.startsWith(start))),
  );
  return (
    missing &&
    new NotInstalledError(
      `${missing.name} is declared but not installed`,
      installCommand(site, missing.name, missing.pipArguments),
    )
  );
}

function isOwn(module: string, { cwd }: Site): boolean {
  return [cwd, join(cwd, 'src')].some(
    (folder) => readStats(join(folder, module, '__init__.py')) ?? readStats(join(folder, `${module}.py`)),
  );
}

function possibleDistributions(module: string): string[] {
  const name = normalName(module);
  const before = ['', 'py', 'py-', 'python-', 'django-', 'pytest-'].map((prefix) => prefix + name);
  const after = ['py', '-py', 'python', '-python', '-binary'].map((suffix) => name + suffix);
  return [...before, ...after, ...(DISTRIBUTIONS.get(module) ?? [])];
}

const BUILD_FILES = ['pyproject.toml', 'setup.cfg', 'setup.py'];

/** A compiled extension, or the file that the version is written to. */
const BUILD_OUTPUT =
  /(?:Extension\(\s*(?:name *= *)?|\b(?:module-name|version[-_]file|write_to)["']? *[=:] *)["']([\w./]+)["']/g;

const NO_MODULE_NAMED = /No module named '?(\w+(?:\.\w+)*)/g;
const NO_SUBMODULE = /cannot import name '(\w+)' from (?:partially initialized module )?'([\w.]+)'/g;
const NO_METADATA =
  /No package metadata was found for '?([\w.-]+)|The '([\w.-]+)' distribution was not found/g;

/** Finds, in the text of a failed run, that it lacked what only installing the project itself provides. */
export function findUninstalledProject(text: string, site: Site): EnvironmentError | undefined {
  const buildFiles = BUILD_FILES.map((file) => readText(join(site.cwd, file)) ?? '').join('\n');
  const name = normalName(readProjectName(site));
  if (!name) return undefined;
  const install = (): string => installProjectCommand(site, site.cwd);

  const modules = [...text.matchAll(NO_MODULE_NAMED)].map(([, module = '']) => module);
  const submodules = [...text.matchAll(NO_SUBMODULE)].map(([, part, parent]) => `${parent}.${part}`);
  const unbuilt = [...buildFiles.matchAll(BUILD_OUTPUT)]
    .map(([, output = '']) => output.replace(/^src\/|\.py$/g, '').replaceAll('/', '.'))
    .find((module) => modules.includes(module) || submodules.includes(module));
  if (unbuilt) return new EnvironmentError(`${unbuilt} is not built`, install());

  const needsInstall =
    modules.some((module) => isInSrc(module, site)) ||
    [...text.matchAll(NO_METADATA)].some(
      ([, asked, required = '']) => normalName(asked ?? required) === name,
    );
  return needsInstall && !listInstalledDistributions(site).has(name)
    ? new NotInstalledError(`the project itself, ${name}, is not installed`, install())
    : undefined;
}

function isInSrc(module: string, { cwd }: Site): boolean {
  const has = (path: string): boolean => readStats(join(cwd, 'src', path)) !== undefined;
  // A `src` that is a package is imported by that name, so an import without it is a slip.
  return !has('__init__.py') && (has(`${module}/__init__.py`) || has(`${module}.py`));
}

function readProjectName({ cwd }: Site): string {
  const read = (file: string): string => readText(join(cwd, file)) ?? '';
  const pyproject = parseToml(read('pyproject.toml'));
  return String(
    valueAt(pyproject, ['project', 'name']) ??
      valueAt(pyproject, ['tool', 'poetry', 'name']) ??
      parseIni(read('setup.cfg')).metadata?.name ??
      /\bsetup\(\s*name *= *["']?([\w.-]+)/.exec(read('setup.py'))?.[1] ??
      '',
  );
}

const NO_MODULE_TO_RUN = /^\S*python[\d.]*: No module named (\w+)$/;
const USUAL_TOOLS = toList(
  'pytest mypy ruff flake8 pylint pyright black isort bandit coverage tox nox build pip',
);

export function findMissingTool(
  line: string,
  job: Job,
  argv: readonly string[],
): EnvironmentError | undefined {
  const [, module] = NO_MODULE_TO_RUN.exec(line) ?? [];
  if (!module || ![...argv, ...USUAL_TOOLS].includes(module)) return undefined;
  const wasOwn = job.changed.some((path) => path.replace(/\.py$/, '').split('/').includes(module));
  return wasOwn
    ? undefined
    : new NotInstalledError(`${module} is not installed`, installCommand(job, module));
}
