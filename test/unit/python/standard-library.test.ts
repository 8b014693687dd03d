import { expect, test } from 'vitest';
import { needsNoPackages } from '../../../src/ecosystems/python/standard-library.js';
import { treeOf } from '../node/planning.js';

const files = { 'tax.py': 'import os, re\n', 'test_tax.py': 'import unittest\nfrom tax import gross\n' };
const isBare = (fix, command = 'python -m unittest') =>
  needsNoPackages({
    capsule: { command: { argv: command.split(' '), cwd: '.' } },
    capturedFiles: treeOf(files),
    files: treeOf({ ...files, ...fix }),
  });

test('a script or unittest on the standard library needs no packages, and pytest does', async () => {
  const commands = ['python -m unittest', 'python3 test_tax.py', 'python -m pytest', 'pytest'];
  expect(await Promise.all(commands.map((command) => isBare({}, command)))).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

test.for([
  { 'tax.py': 'import os, yaml\n' },
  { 'tax.py': 'def gross():\n    from yaml.nodes import Node\n' },
  { 'tax.py': "__import__('yaml')\n" },
  { 'tax.py': 'import importlib\n' },
  { 'tax.py': "import os\nos.system('black .')\n" },
  { 'shop/__init__.py': '', 'shop/yaml.py': '', 'shop/cart.py': 'import yaml\n' },
])('a fix brings them back with %j', async (fix) => {
  expect(await isBare(fix)).toBe(false);
});
