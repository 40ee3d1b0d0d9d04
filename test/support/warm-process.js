// Runs the built commands one after another in this process. See warm.ts.
const bin = new URL('../../dist/bin/', import.meta.url);

let runs = 0;
let result;
for (const name of ['stdout', 'stderr']) {
  process[name].setMaxListeners(0);
  process[name].write = (chunk, ...rest) => {
    result[name] += chunk;
    rest.find((each) => typeof each === 'function')?.();
    return true;
  };
}

process.on('disconnect', () => process.exit());
process.on('message', async ({ program, args, cwd, env }) => {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.chdir(cwd);
  process.argv = [process.execPath, program, ...args];
  process.exitCode = 0;
  result = { stdout: '', stderr: '' };
  // The query makes Node run the program's entry again, while all that it imports stays loaded.
  await import(new URL(`${program}.js?${++runs}`, bin));
  process.chdir('/');
  process.send({ ...result, status: process.exitCode });
});
