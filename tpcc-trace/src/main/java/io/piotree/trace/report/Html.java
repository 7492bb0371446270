package io.piotree.trace.report;

import io.piotree.trace.support.Messages;
import java.util.List;
import java.util.regex.Pattern;

/** Builds a page. Tags and attributes are the program's own, and all text passes through {@link #text}. */
final class Html {
    private static final Pattern SPECIAL = Pattern.compile("[<>&\"']");

    private final StringBuilder page = new StringBuilder();

    /** Markup that holds nothing of the user's. */
    Html raw(String markup) {
        page.append(markup);
        return this;
    }

    Html text(String text) {
        return raw(SPECIAL.matcher(Messages.printable(text))
                .replaceAll(found -> "&#" + found.group().codePointAt(0) + ";"));
    }

    Html element(String tag, String text) {
        return raw("<" + tag + ">").text(text).raw("</" + tag + ">\n");
    }

    Html table(Table table) {
        raw("<div class=\"wide\"><table><thead>");
        row("th", table.headings());
        raw("</thead><tbody>");
        table.rows().forEach(cells -> row("td", cells));
        return raw("</tbody></table></div>\n");
    }

    private void row(String tag, List<String> cells) {
        raw("<tr>");
        cells.forEach(cell -> element(tag, cell));
        raw("</tr>");
    }

    @Override
    public String toString() {
        return page.toString();
    }
}
