import { z } from 'zod';

// Imported first: otherwise zod tries `eval` as schemas are built, which the page's security policy forbids.
z.config({ jitless: true });
