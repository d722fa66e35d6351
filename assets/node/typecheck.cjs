// `tsc --noEmit` for a project with references. Like an editor it reads the referenced projects' sources,
// where tsc reads their built output, which may be missing or stale.
const [typescript, ...args] = process.argv.slice(2);
const ts = require(typescript);

function diagnose() {
  const { options, errors } = ts.parseCommandLine(args);
  const onUnRecoverableConfigFileDiagnostic = (error) => errors.push(error);
  const reader = { ...ts.sys, onUnRecoverableConfigFileDiagnostic };
  const config = ts.getParsedCommandLineOfConfigFile(options.project, options, reader);
  if (!config || errors.length > 0) return errors;
  const program = ts.createProgram({
    rootNames: config.fileNames,
    options: config.options,
    projectReferences: config.projectReferences,
    configFileParsingDiagnostics: config.errors,
    host: { ...ts.createCompilerHost(config.options), useSourceOfProjectReferenceRedirect: () => true },
  });
  return ts.getPreEmitDiagnostics(program);
}

const diagnostics = diagnose();
const host = { getCurrentDirectory: process.cwd, getCanonicalFileName: String, getNewLine: () => '\n' };
process.stdout.write(ts.formatDiagnostics(diagnostics, host));
process.exitCode = diagnostics.length > 0 ? 2 : 0;
