"""What the judge sees of Oscar's database. Counters that move when a page is merely viewed are left out."""

from hosting import select

ADDRESS = "a.first_name, a.last_name, line1, line2, line3, line4 town, state, postcode, country_id country, phone_number, notes"
QUERIES = {
    "product": """SELECT id, title, coalesce(upc, '') upc, description, is_public, is_discountable, structure,
        coalesce(meta_title, '') meta_title, coalesce(meta_description, '') meta_description,
        (SELECT name FROM catalogue_productclass WHERE id = p.product_class_id) type,
        (SELECT group_concat(category_id) FROM catalogue_productcategory WHERE product_id = p.id) categories
        FROM catalogue_product p""",
    "stock": """SELECT product_id || '/' || partner_id, partner_sku sku, price, price_currency, num_in_stock,
        low_stock_threshold FROM partner_stockrecord""",
    "type": "SELECT id, name, requires_shipping, track_stock FROM catalogue_productclass",
    "category": """SELECT id, name, description, is_public,
        (SELECT name FROM catalogue_category WHERE path = substr(c.path, 1, length(c.path) - 4)) parent
        FROM catalogue_category c""",
    "partner": "SELECT id, name FROM partner_partner",
    "order": f"""SELECT number, status, user_id, total_incl_tax total, {ADDRESS},
        (SELECT group_concat(message, ' | ') FROM order_ordernote WHERE order_id = o.id AND note_type != 'System') memos
        FROM order_order o LEFT JOIN order_shippingaddress a ON a.id = o.shipping_address_id""",
    "review": "SELECT id, product_id, user_id, title, body, score, status FROM reviews_productreview",
    "user": "SELECT id, first_name, last_name, email, password, is_active, is_staff FROM auth_user",
    "address": f"""SELECT id, user_id, {ADDRESS}, is_default_for_shipping, is_default_for_billing
        FROM address_useraddress a""",
    "basket": """SELECT coalesce(owner_id, 'guest') || '/' || status || '/' || product_id, quantity
        FROM basket_line l JOIN basket_basket b ON b.id = l.basket_id WHERE status IN ('Open', 'Saved')""",
    "basket-voucher": "SELECT basket_id || '/' || voucher_id, voucher_id FROM basket_basket_vouchers",
    "wishlist": "SELECT id, name, visibility FROM wishlists_wishlist",
    "wish": "SELECT wishlist_id || '/' || coalesce(product_id, title), quantity FROM wishlists_line",
    "alert": "SELECT user_id || '/' || product_id, status FROM customer_productalert",
    "voucher": "SELECT id, name, code, usage, date(start_datetime) starts, date(end_datetime) ends FROM voucher_voucher",
    "voucher-offer": "SELECT voucher_id || '/' || conditionaloffer_id, voucher_id FROM voucher_voucher_offers",
    "offer": "SELECT id, name, description, status, end_datetime FROM offer_conditionaloffer",
    "range": "SELECT id, name, is_public, includes_all_products FROM offer_range",
    "range-product": "SELECT range_id || '/' || product_id, product_id FROM offer_rangeproduct",
    "range-exclusion": "SELECT range_id || '/' || product_id, product_id FROM offer_range_excluded_products",
    "page": "SELECT id, title, url, content FROM django_flatpage",
}


def read_records(db):
    return select(db, QUERIES)
