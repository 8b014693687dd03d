#!/usr/bin/env node
import { runPrecompiled } from './precompiled.js';

// Loading and compiling the split bundle's modules would be half of a capture's time.
const isHostCapture =
  process.argv[2] === 'capture' && !process.argv.some((word) => /^--(sandbox|why)$/.test(word));
if (isHostCapture) runPrecompiled(new URL('host-capture.cjs', import.meta.url));
else await import('./all-commands.js');
