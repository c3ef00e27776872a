import { webcrypto } from 'node:crypto';

import { run } from './run';

// Uploads need this global, which Debian 12's Node 18 lacks.
if (!('crypto' in globalThis)) Object.assign(globalThis, { crypto: webcrypto });

void run();
