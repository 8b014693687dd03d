import { byOption, byVariable } from '../../../output/naming.js';
import type { Output } from '../../../output/reader.js';
import { traceback } from './crash.js';
import { pytest } from './pytest.js';
import { unittest } from './unittest.js';

export const output: Output = {
  readers: [pytest, unittest],
  crash: traceback,
  naming: { pytest: byVariable('PYTEST_ADDOPTS', '-rap'), unittest: byOption('unittest', '-v') },
  libraryPath: /site-packages|dist-packages|[/\\]lib[/\\]python|\/Python\d+\/lib\//,
};
