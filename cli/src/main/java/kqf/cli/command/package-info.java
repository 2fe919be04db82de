/** One class per subcommand. */
@NullMarked
package kqf.cli.command;

import org.jspecify.annotations.NullMarked;
