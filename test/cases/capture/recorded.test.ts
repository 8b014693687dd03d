import { expect, test } from 'vitest';
import { reportOf } from '../../support/bug.js';
import { capsuleOfRecorded, facts } from '../../support/recorded.js';
import { scratch } from '../../support/twin.js';

// Small projects, written to fail as each recorded run did.
const cargo = (source, text) => ({
  'Cargo.toml': '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n',
  [source]: text,
});
const standIns = {
  nodeOpen: {
    files: { 'main.js': "require('fs').writeFileSync('~/TerminalXbqg/setting.json', '');\n" },
    here: ['node', 'main.js'],
  },
  nodeImport: {
    files: {
      'package.json': '{"type":"module"}',
      'dist/services/database.js': "import '../db/drivers/sqlite.js';\n",
    },
    here: ['node', 'dist/services/database.js'],
    argv: ['cmd.exe', '/c', 'node dist\\services\\database.js'],
  },
  pythonOpen: {
    files: { 'main.py': "open('config.json')\n" },
    here: ['python3', 'main.py'],
    argv: ['py', '-3', '.\\main.py'],
  },
  pythonMkdir: {
    files: { 'lunar.py': "import os\nos.mkdir('lib/config')\n" },
    here: ['python3', 'lunar.py'],
    argv: [facts.commands.python.argv[0], 'lunar.py'],
  },
  goTest: {
    files: {
      'go.mod': 'module app\n\ngo 1.19\n',
      'decision/queue_test.go':
        'package decision\n\nimport "testing"\n\nfunc TestPeerRepeats(t *testing.T) {\n\tvar n *int\n\t*n = 1\n}\n',
    },
    here: ['go', 'test', './decision'],
    argv: ['go.exe', 'test', '.\\decision'],
  },
  goPanic: {
    files: {
      'go.mod': 'module app\n\ngo 1.19\n',
      'main.go': 'package main\n\nfunc main() {\n\tvar n *int\n\t*n = 1\n}\n',
    },
    here: ['go', 'run', '.'],
  },
  rustPanic: {
    files: cargo('src/main.rs', 'fn main() {\n    std::fs::read("missing").unwrap();\n}\n'),
    here: ['cargo', 'run', '-q'],
    argv: ['cargo.exe', 'run', '-q'],
  },
};

test.each(Object.keys(standIns))('the recorded failure %s replays on Linux', async (name) => {
  const capsule = await capsuleOfRecorded(facts.failures[name], standIns[name]);
  const report = await reportOf(['replay', capsule, '--attempts', '1'], { cwd: scratch() });
  expect(report.verdict, JSON.stringify(report)).toBe('reproduced');
});
