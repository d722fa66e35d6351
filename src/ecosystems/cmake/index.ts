import type { Ecosystem } from '../ecosystem.ts';
import { toList } from '../parse.ts';
import { ctest } from './ctest.ts';

const C = '{c,cc,cpp,cxx,h,hh,hpp,cmake}';

export const cmake: Ecosystem = {
  runners: { ctest },
  // CI's build folder and compiler are its own.
  recognize: ([program, first]) =>
    program === 'ctest' || (program === 'cmake' && first === '--build')
      ? { use: 'ctest', args: [] }
      : undefined,
  tools: [
    {
      role: 'tests',
      checks: ['ctest'],
      settings: ['CTest{Config,Custom}.cmake{,.in}'],
      tests: [`{{test,tst}[_-]*,*[_.-]{test,tests,unittest},*Test{,s},{,unit,run}test{,s}}.${C}`],
      code: [`*.${C}`, 'CMakeLists.txt'],
      runsAnyCode: true,
    },
    { role: 'checker', settings: ['.clang-tidy'] },
  ],
  projects: { manifests: ['CMakeLists.txt'], seesNested: true },
  files: { source: ['*.[ch]{,c,pp,xx}'] },
  commands: { allowed: ['cmake', 'ninja'], testCommands: ['ctest'] },
  toolchain: { variables: toList('CC CXX SDKROOT DEVELOPER_DIR PKG_CONFIG_PATH'), programs: () => ['cc'] },
  loadTestSide: async () => (await import('./test-side.ts')).cmakeTestSide,
};
