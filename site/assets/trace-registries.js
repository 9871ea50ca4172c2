// The site's build writes this file anew, with the public registries' own hosts beside these reserved ones.
export default {
  cargo: { sites: ["cargo.example"] },
  npm: { sites: ["npm.example"] },
  nuget: { sites: ["nuget.example"] },
  pypi: { sites: ["pypi.example"] },
};
