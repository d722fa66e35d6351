import { join } from 'node:path';
import { EnvironmentError } from '../../core/errors.ts';
import { readStats } from '../../os/files.ts';
import type { Site } from '../adapter.ts';
import { declaredDependencies, normalName } from './declared.ts';
import { installCommand } from './install.ts';
import { installedDistributions } from './installed.ts';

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

export function missingDistribution(text: string, site: Site): EnvironmentError | undefined {
  const modules = [...new Set([...text.matchAll(NO_MODULE)].map(([, module = '']) => module))].filter(
    (module) => (!module.includes('.') || NAMESPACE.test(module)) && !isOwn(module, site),
  );
  const suspects = new Set([
    ...modules.flatMap(distributionsOf),
    ...PLUGINS.filter(([, complaint]) => complaint.test(text)).map(([name]) => name),
    ...[...text.matchAll(NAMED_PLUGIN)].map(([, name]) => `pytest-${name}`),
  ]);
  const namespaces = modules
    .filter((module) => NAMESPACE.test(module))
    .map((module) => `${normalName(module)}-`);
  if (suspects.size === 0) return undefined;

  // A distribution that is there was not the cause, however like the module's its name is.
  const installed = installedDistributions(site);
  const missing = declaredDependencies(site).find(
    ({ name }) =>
      !installed.has(name) && (suspects.has(name) || namespaces.some((start) => name.startsWith(start))),
  );
  return (
    missing &&
    new EnvironmentError(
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

function distributionsOf(module: string): string[] {
  const name = normalName(module);
  const before = ['', 'py', 'py-', 'python-', 'django-', 'pytest-'].map((prefix) => prefix + name);
  const after = ['py', '-py', 'python', '-python', '-binary'].map((suffix) => name + suffix);
  return [...before, ...after, ...(DISTRIBUTIONS.get(module) ?? [])];
}
