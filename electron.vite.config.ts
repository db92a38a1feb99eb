import react from '@vitejs/plugin-react';
import { defineConfig } from 'electron-vite';

export default defineConfig({
  main: {
    build: {
      // The command line and the engine run on stock Node, which may be older than Electron's.
      target: 'node20',
      rolldownOptions: {
        input: {
          desktop: 'src-main/hosts/desktop/main.ts',
          cli: 'src-main/hosts/cli/main.ts',
          server: 'src-main/hosts/game-server/main.ts',
          engine: 'src-main/engine/child/main.ts',
        },
        // Flat, so that built files lie as deep below the package root as their sources.
        output: { chunkFileNames: 'shared-[name].js' },
      },
    },
  },
  preload: {
    build: {
      // A sandboxed preload script cannot be an ES module.
      rolldownOptions: { input: { preload: 'src-main/hosts/desktop/preload.ts' }, output: { format: 'cjs' } },
    },
  },
  renderer: {
    root: 'src-renderer',
    plugins: [react()],
    build: { minify: true, chunkSizeWarningLimit: 1000, rolldownOptions: { input: 'src-renderer/index.html' } },
  },
});
