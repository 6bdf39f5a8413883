export type Variables = Map<string, string | undefined>;

export function variablesOf(env: NodeJS.ProcessEnv): Variables {
  return new Map(Object.entries(env));
}

export function hasVariables(env: NodeJS.ProcessEnv, variables: Variables | undefined): boolean {
  // Listing only the enumerable names, as Object.keys does, would look each one up once more.
  const names = Object.getOwnPropertyNames(env);
  return names.length === variables?.size && names.every((name) => env[name] === variables.get(name));
}
