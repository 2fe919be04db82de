package kqf.pipelines.plot;

import java.io.StringWriter;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** Writes an SVG document to a string. Attributes are given as alternating names and values. */
final class SvgWriter {
    private final StringWriter document = new StringWriter();
    private final XMLStreamWriter xml;

    SvgWriter(int width, int height) {
        try {
            xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(document);
            xml.writeStartElement("svg");
            xml.writeDefaultNamespace("http://www.w3.org/2000/svg");
            writeAttributes("width", width, "height", height, "viewBox", "0 0 " + width + " " + height);
            writeAttributes("font-family", "sans-serif", "font-size", 13);
        } catch (XMLStreamException e) {
            throw new IllegalStateException(e);
        }
        writeElement("rect", "", "width", width, "height", height, "fill", "white");
    }

    void writeRectangle(double x, double y, double width, double height, String color) {
        writeElement(
                "rect",
                "",
                "x",
                x,
                "y",
                y,
                "width",
                width,
                "height",
                height,
                "fill",
                color,
                "shape-rendering",
                "crispEdges");
    }

    void writePath(CharSequence path, String fillColor, String strokeColor, double strokeWidth, boolean isDashed) {
        writeElement(
                "path",
                "",
                "d",
                path,
                "fill",
                fillColor,
                "stroke",
                strokeColor,
                "stroke-width",
                strokeWidth,
                "stroke-dasharray",
                isDashed ? "5 3" : "none");
    }

    void writeElement(String name, String text, Object... attributes) {
        try {
            xml.writeCharacters("\n");
            xml.writeStartElement(name);
            writeAttributes(attributes);
            // XML cannot hold control characters, nor half of a surrogate pair.
            xml.writeCharacters(text.isEmpty() ? "" : text.replaceAll("[\\p{Cntrl}\\p{Cs}\\uFFFE\\uFFFF]", "?"));
            xml.writeEndElement();
        } catch (XMLStreamException e) {
            throw new IllegalStateException(e);
        }
    }

    String finishDocument() {
        try {
            xml.writeEndElement();
            xml.close();
        } catch (XMLStreamException e) {
            throw new IllegalStateException(e);
        }
        return document + "\n";
    }

    /** Rounds a coordinate to a tenth of a pixel. */
    static double roundCoordinate(double value) {
        return Math.round(value * 10) / 10.0;
    }

    private void writeAttributes(Object... attributes) throws XMLStreamException {
        for (int i = 0; i < attributes.length; i += 2) {
            Object value = attributes[i + 1] instanceof Double number ? roundCoordinate(number) : attributes[i + 1];
            xml.writeAttribute(attributes[i].toString(), value.toString());
        }
    }
}
