import { PHISHING_ROWS } from "./phishing.generated.js";

/** A web site's features, each 0, 0.5 or 1. */
export type Site = {
  empty_server_form_handler: number;
  popup_window: number;
  https: number;
  request_from_other_domain: number;
  anchor_from_other_domain: number;
  is_popular: number;
  long_url: number;
  age_of_domain: number;
  ip_in_url: number;
};

/**
 * 1,250 web sites, and whether each is a phishing site, in River's order. Each call gives new objects.
 *
 * The data is UCI Website Phishing, by Abdelhamid, Ayesh and Thabtah (2014), doi:10.24432/C5B301, under CC BY 4.0,
 * as recoded by River's authors.
 */
export function phishing(): [x: Site, y: boolean][] {
  return PHISHING_ROWS.map((row) => [
    {
      empty_server_form_handler: row[0],
      popup_window: row[1],
      https: row[2],
      request_from_other_domain: row[3],
      anchor_from_other_domain: row[4],
      is_popular: row[5],
      long_url: row[6],
      age_of_domain: row[7],
      ip_in_url: row[8],
    },
    row[9] === 1,
  ]);
}
