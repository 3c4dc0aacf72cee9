import { createContext } from "preact";
import { useContext } from "preact/hooks";

export const ASSETS_PATH = "/assets/";
export const VERSION_FIELD = "v";

/** Gives the version of each asset that has been loaded, to the page being rendered. */
export const AssetVersions = createContext<(name: string) => string | undefined>(() => undefined);

/** An asset's address, relative to the others'. With its version, a browser keeps it for good. */
export function versioned(name: string, version: string | undefined): string {
  return version ? `${name}?${VERSION_FIELD}=${version}` : name;
}

export function useAssetAddress(name: string): string {
  return ASSETS_PATH + versioned(name, useContext(AssetVersions)(name));
}
