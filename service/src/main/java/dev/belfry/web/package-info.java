/** What every route shares: problems, paging and strict parameters. */
@NullMarked
package dev.belfry.web;

import org.jspecify.annotations.NullMarked;
