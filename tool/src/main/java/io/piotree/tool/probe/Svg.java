package io.piotree.tool.probe;

import java.io.IOException;
import java.io.StringWriter;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** Writes a picture. The charting libraries measure text through AWT, which fails on a server that has no fonts. */
final class Svg {
    private final StringWriter text = new StringWriter();
    private final XMLStreamWriter xml;

    private interface Writing {
        void run() throws XMLStreamException;
    }

    Svg(int width, int height) throws IOException {
        try {
            xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text);
            xml.writeStartElement("svg");
            xml.writeDefaultNamespace("http://www.w3.org/2000/svg");
            attributes("width", width, "height", height, "viewBox", "0 0 " + width + " " + height);
            attributes("font-family", "sans-serif", "font-size", 12);
            xml.writeStartElement("g");
        } catch (XMLStreamException e) {
            throw new IOException(e);
        }
        shape("rect", "width", width, "height", height, "fill", "white");
    }

    /** What follows is placed from this point of the page. */
    void moveOrigin(int x, int y) throws IOException {
        write(() -> {
            xml.writeEndElement();
            xml.writeCharacters("\n");
            xml.writeStartElement("g");
            attributes("transform", "translate(" + x + " " + y + ")");
        });
    }

    /** The attributes are names and values by turns. */
    void shape(String element, Object... attributes) throws IOException {
        write(() -> {
            xml.writeEmptyElement(element);
            attributes(attributes);
        });
    }

    void text(int x, int y, String content, Object... attributes) throws IOException {
        write(() -> {
            xml.writeStartElement("text");
            attributes("x", x, "y", y);
            attributes(attributes);
            // XML has no way to write most of these.
            xml.writeCharacters(content.replaceAll("\\p{C}", "?"));
            xml.writeEndElement();
        });
    }

    String finish() throws IOException {
        write(() -> {
            xml.writeEndDocument();
            xml.close();
        });
        return text + "\n";
    }

    private void attributes(Object... pairs) throws XMLStreamException {
        for (int i = 0; i < pairs.length; i += 2) {
            xml.writeAttribute(pairs[i].toString(), pairs[i + 1].toString());
        }
    }

    private static void write(Writing writing) throws IOException {
        try {
            writing.run();
        } catch (XMLStreamException e) {
            throw new IOException(e);
        }
    }
}
