// Maven, Gradle and .NET, with no registry: from Debian, maven, libsurefire-java, libmaven-compiler-plugin-java,
// libmaven-resources-plugin-java and junit4; from conda-forge, gradle and dotnet-sdk.

import { expect, test } from 'vitest';
import { writeBackdated } from '../support/native.ts';
import { project } from '../support/project.ts';
import { expectGuarded } from '../support/suites.ts';
import { needs } from '../support/toolchains.ts';

const JAVA = {
  '.gitignore': 'target\nbuild\n.gradle',
  'src/main/java/a/Twice.java': 'package a; class Twice { static int of(int n) { return n * 2; } }',
  'src/test/java/a/TwiceTest.java': `package a;
    public class TwiceTest {
      @org.junit.Test public void zero() { org.junit.Assert.assertEquals(0, Twice.of(0)); }
      @org.junit.Test public void two() { org.junit.Assert.assertEquals(4, Twice.of(2)); }
    }`,
};
const plugin = (name, version) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
const MAVEN = {
  '.mvn/maven.config': '--offline -Dmaven.repo.local=/usr/share/maven-repo',
  'pom.xml': `<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version>
    <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
    <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
    <build><plugins>${plugin('resources', '3.3.0')}${plugin('compiler', '3.10.1')}${plugin('surefire', '2.22.3')}</plugins></build></project>`,
};
const GRADLE = {
  'build.gradle': `plugins { id 'java' }
dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }`,
};

test.each([
  ['maven', MAVEN],
  ['gradle', GRADLE],
])(
  '%s is detected, lists its tests, is guarded, and sees a file that arrives with an old date',
  async (gate, build) => {
    needs(gate);
    const repo = project({ ...JAVA, ...build });
    const source = 'src/main/java/a/Twice.java';
    const failure = await expectGuarded(repo, {
      gate,
      id: 'a.TwiceTest::two',
      bug: [source, '* 2', '* 3'],
      skip: ['src/test/java/a/TwiceTest.java', 'public void two', '@org.junit.Ignore public void two'],
    });
    expect(failure).toMatchObject({ file: 'src/test/java/a/TwiceTest.java', line: 4 });

    writeBackdated(repo.root, source, JAVA[source].replace('* 2', '* absent'));
    expect((await repo.run('check --json')).json.gates).toMatchObject([
      { verdict: 'fail', failures: [{ file: source, line: 1 }] },
    ]);
  },
);

/** NuGet has the test frameworks, so this project is its own, on the SDK's test platform. */
const DOTNET = {
  '.gitignore': 'bin\nobj',
  'nuget.config': '<configuration><packageSources><clear/></packageSources></configuration>',
  'Twice.cs': 'static class Twice { public static int Of(int n) => n * 2; }',
  'Own.TestAdapter.csproj': `<Project Sdk="Microsoft.NET.Sdk">
    <PropertyGroup>
      <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
      <IsTestProject>true</IsTestProject>
      <GenerateRuntimeConfigurationFiles>true</GenerateRuntimeConfigurationFiles>
    </PropertyGroup>
    <ItemGroup><Reference Include="$(MSBuildToolsPath)/testhost.dll;$(MSBuildToolsPath)/*TestPlatform*.dll;$(MSBuildToolsPath)/Newtonsoft.Json.dll"/></ItemGroup>
    </Project>`,
  'TwiceTests.cs': `using System.Collections.Generic;
    using Microsoft.VisualStudio.TestPlatform.ObjectModel;
    using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
    using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;
    [FileExtension(".dll"), DefaultExecutorUri("executor://own"), ExtensionUri("executor://own")]
    public class TwiceTests : ITestDiscoverer, ITestExecutor {
      public void RunTests(IEnumerable<string> sources, IRunContext context, IFrameworkHandle handle) {
        void Record(string name, bool? isRight) => handle.RecordResult(
          new TestResult(new TestCase("A.TwiceTests." + name, new("executor://own"), string.Concat(sources))) {
            Outcome = isRight switch { true => TestOutcome.Passed, false => TestOutcome.Failed, null => TestOutcome.Skipped },
          });
        Record("Zero", Twice.Of(0) == 0);
        Record("Two", Twice.Of(2) == 4);
      }
      public void RunTests(IEnumerable<TestCase> tests, IRunContext context, IFrameworkHandle handle) {}
      public void DiscoverTests(IEnumerable<string> sources, IDiscoveryContext context, IMessageLogger log, ITestCaseDiscoverySink sink) {}
      public void Cancel() {}
    }`,
};

test('dotnet test is detected, lists its tests, and is guarded', async () => {
  needs('dotnet');
  const repo = project(DOTNET);
  await expectGuarded(repo, {
    gate: 'dotnet_test',
    id: 'A.TwiceTests::Two',
    bug: ['Twice.cs', '* 2', '* 3'],
    skip: ['TwiceTests.cs', 'Twice.Of(2) == 4', 'null'],
  });

  writeBackdated(repo.root, 'Twice.cs', DOTNET['Twice.cs'].replace('* 2', '* absent'));
  expect((await repo.run('check --json')).json.gates).toMatchObject([
    { verdict: 'fail', failures: [{ file: 'Twice.cs', line: 1 }] },
  ]);
});
