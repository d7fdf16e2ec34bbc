// Package browsertest tests the server's page in Chromium. It is a module of its
// own so that those who import the library do not depend on a browser driver.
package browsertest
