import { MantineProvider } from '@mantine/core';
import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { queries } from './data/client.js';
import { App } from './shell/app.js';

// The CSP forbids inline style sheets. So nothing here may use Mantine's responsive props, grids or scroll lock.
createRoot(document.getElementById('root') ?? document.body).render(
  <MantineProvider defaultColorScheme="auto" withCssVariables={false} withGlobalClasses={false}>
    <QueryClientProvider client={queries}>
      <App />
    </QueryClientProvider>
  </MantineProvider>,
);
