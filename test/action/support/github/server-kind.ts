// Where github.com and an Enterprise Server differ.

import type { Identity } from './repository';

export interface ServerKind {
  /** Only ever shown. */
  url: string;
  /** Where the REST API and GraphQL lie. */
  restPath: string;
  graphqlPath: string;
  apiVersions: string[];
  hasArtifacts: boolean;
  /** The author of a commit that the API makes with this login's token. */
  author: (login: string) => Identity;
  /** The committer of such a commit. Without one it is the author. */
  committer?: Identity;
  signsCommits: boolean;
}

export const GITHUB_COM: ServerKind = {
  // The toolkit offers its cache and artifacts for no other kind of name.
  url: 'http://github.localhost',
  restPath: '',
  graphqlPath: '/graphql',
  apiVersions: ['2022-11-28', '2026-03-10'],
  hasArtifacts: true,
  author: (name) => ({ name, email: `41898282+${name}@users.noreply.github.com` }),
  committer: { name: 'GitHub', email: 'noreply@github.com' },
  signsCommits: true,
};

/** One before 3.21, as it is installed. Its administrator chooses the committer's address. */
export const ENTERPRISE_SERVER: ServerKind = {
  url: 'https://git.corp.invalid',
  restPath: '/api/v3',
  graphqlPath: '/api/graphql',
  apiVersions: ['2022-11-28'],
  hasArtifacts: false,
  author: (name) => ({ name, email: `7+${name}@users.noreply.git.corp.invalid` }),
  committer: { name: 'GitHub Enterprise', email: 'git@mail.corp.invalid' },
  signsCommits: false,
};
