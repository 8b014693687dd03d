import { execa } from 'execa';
import { expect, test } from 'vitest';
import { readSurvey, surveyScript } from '../../../src/backends/remote/survey.js';

test('describes the system that it runs in', async () => {
  const { stdout } = await execa('/bin/sh', ['-c', surveyScript]);
  expect(readSurvey(stdout, 'this')).toMatchObject({ arch: process.arch, hasGit: true, hasZones: true });
});

test('refuses an image without glibc, and one whose shell did not finish', () => {
  expect(() => readSurvey('description=Alpine Linux 3.20\nlibraries=\nend=yes\n', 'alpine')).toThrow(
    'the image alpine cannot be used: it is not a glibc Linux',
  );
  expect(() => readSurvey('exec /bin/sh: exec format error', 'other')).toThrow('exec format error');
});
